import { expect, test } from 'vitest';
import { AWKWARD, addShop, BASE64 } from './shop.fixture.ts';
import { everywhere } from './suite.fixture.ts';

const masked = expect.not.stringContaining('hunter2');

everywhere(({ start, notFound }) => {
  async function setUp(options?) {
    const stage = await start(options);
    addShop(stage.server);
    return { ...stage, ...(await stage.connect()) };
  }

  test('reads give JSON, bytes and any text', async () => {
    const { server, client, read } = await setUp();
    server.resource('big://text', { name: 'Big', read: () => AWKWARD.repeat(10_000) });
    expect(client.getServerVersion()).toEqual({ name: 'behaviour', version: '1.0.0' });
    expect((await client.readResource({ uri: 'shop://config' })).contents).toEqual([
      { uri: 'shop://config', mimeType: 'application/json', text: '{"port":7878}' },
    ]);
    expect((await client.readResource({ uri: 'shop://logo' })).contents).toEqual([
      { uri: 'shop://logo', mimeType: 'image/png', blob: BASE64 },
    ]);
    expect(await read(`echo://text/${encodeURIComponent(AWKWARD)}`)).toBe(AWKWARD);
    expect(await read('big://text')).toBe(AWKWARD.repeat(10_000));
  });

  test('reads made together each get their own answer', async () => {
    const { read } = await setUp();
    const words = ['one', 'two', 'three', 'four', 'five'];
    expect(await Promise.all(words.map((word) => read(`echo://text/${word}`)))).toEqual(words);
  });

  test('a failed read has the code of its era, and tells no secret', async () => {
    const { ask, takeErrors } = await setUp();
    const errorOf = async (uri: string) => (await ask('resources/read', { uri })).error;
    for (const uri of ['unknown://a', 'shop://orders/9']) {
      expect(await errorOf(uri)).toMatchObject({ code: notFound, data: { uri } });
    }
    expect(await errorOf('shop://orders/x')).toMatchObject({
      code: -32602,
      message: expect.stringMatching(/\bid\b/),
    });
    expect((await errorOf('fail://openly')).message).toBe('Closed today');
    expect(await errorOf('fail://secretly')).toEqual({ code: -32603, message: masked });
    expect(takeErrors()).toEqual(['Password hunter2']);
  });

  test('lists come in pages, in the order of registration', async () => {
    const { ask } = await setUp({ pageSize: 2 });
    async function pages(method: string, key: string, cursor?: string) {
      const { result } = await ask(method, { cursor });
      const page = result[key].map(({ uri, uriTemplate }) => uri ?? uriTemplate);
      return [page, ...(result.nextCursor ? await pages(method, key, result.nextCursor) : [])];
    }
    expect(await pages('resources/list', 'resources')).toEqual([
      ['shop://config', 'shop://logo'],
      ['shop://orders/1', 'shop://orders/2'],
      ['shop://orders/3'],
    ]);
    expect(await pages('resources/templates/list', 'resourceTemplates')).toEqual([
      ['shop://orders/{id}', 'echo://text/{text}'],
      ['fail://{how}'],
    ]);
    expect((await ask('resources/list', { cursor: 'nonsense' })).error.code).toBe(-32602);
  });

  test('tools are listed, validated and called', async () => {
    const { client, takeErrors } = await setUp();
    const call = (name: string, input = {}) => client.callTool({ name, arguments: input });
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['get_order', 'add', 'show', 'fail']);
    expect((await call('add', { a: 1, b: 0.5 })).structuredContent).toEqual({ sum: 1.5 });
    expect((await call('add', { a: 'one' })).isError).toBe(true);
    expect((await call('show')).content.map(({ type }) => type)).toEqual([
      'image',
      'audio',
      'resource_link',
    ]);
    expect(await call('fail')).toMatchObject({ isError: true, content: [{ text: masked }] });
    expect(takeErrors()).toEqual(['Password hunter2']);
  });

  test('prompts are listed, and embed resources', async () => {
    const { client, ask } = await setUp();
    expect((await client.listPrompts()).prompts).toMatchObject([
      { name: 'review', arguments: [{ name: 'id', required: true }] },
      { name: 'show' },
    ]);
    expect(
      (await client.getPrompt({ name: 'review', arguments: { id: '2' } })).messages,
    ).toMatchObject([
      { role: 'user', content: { type: 'text', text: 'Review this' } },
      {
        role: 'user',
        content: { type: 'resource', resource: { uri: 'shop://orders/2', text: 'Order 2' } },
      },
    ]);
    expect((await ask('prompts/get', { name: 'review' })).error.code).toBe(-32602);
  });

  test('a client with only tools can list and read resources', async () => {
    const { client } = await setUp({ resourceTools: true });
    const call = (name: string, input = {}) => client.callTool({ name, arguments: input });
    const listing = (await call('list_resources')).content[0].text;
    expect(listing).toContain('shop://config');
    expect(listing).toContain('shop://orders/{id}');
    expect((await call('read_resource', { uri: 'shop://orders/1' })).content).toMatchObject([
      { text: 'Order 1' },
    ]);
    expect((await call('get_order', { id: 2 })).content).toMatchObject([{ text: 'Order 2' }]);
    expect((await call('get_order', { id: 9 })).isError).toBe(true);
  });
});
