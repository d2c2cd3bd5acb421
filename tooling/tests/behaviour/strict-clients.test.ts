import { text } from '@mcp-resources/server';
import { expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';

everywhere(({ start }) => {
  test('odd metadata costs the official clients no answer', async () => {
    const icons = [{ src: 'https://example.com/a.png', sizes: '48x48' }];
    const annotations = { lastModified: '2026-03-02' };
    const { server, connect, takeErrors } = await start({ icons });
    const list = () => [
      { params: { path: 'app/[id].tsx' }, name: '😀'.slice(0, 1), icons },
      { params: { path: 'b' }, annotations: { lastModified: 'last week', priority: 1 } },
    ];
    const link = { type: 'resource_link', uri: 'file:///a b', name: 'A', icons, annotations };
    const output = { type: 'object', properties: { phone: { pattern: '^\\d{3}\\-\\d{4}$' } } };
    server
      .resource('file:///{+path}', resource({ list, icons, annotations, read: ({ path }) => path }))
      .resource('mail://1', resource({ read: () => ({ ...text('a'), uri: 'two words.pdf' }) }))
      .tool('link', { icons, annotations: { readOnlyHint: null }, call: () => link })
      .tool('phone', { output, call: () => ({ phone: '555-1234' }) })
      .prompt('link', { icons, get: () => link });
    const { client, read } = await connect();
    const sound = {
      icons: [{ sizes: ['48x48'] }],
      annotations: { lastModified: '2026-03-02T00:00:00Z' },
    };

    const [first, second] = (await client.listResources()).resources;
    expect(first).toMatchObject({ uri: 'file:///app/%5Bid%5D.tsx', name: '\ufffd' });
    expect(await read(first.uri)).toBe('app/[id].tsx');
    expect(second.annotations).toEqual({ priority: 1 });
    expect((await client.listResourceTemplates()).resourceTemplates).toMatchObject([sound]);
    expect((await client.listPrompts()).prompts).toMatchObject([{ icons: sound.icons }]);
    expect((await client.listTools()).tools).toHaveLength(2);
    expect((await client.callTool({ name: 'phone' })).structuredContent.phone).toBe('555-1234');
    const linked = { ...sound, uri: 'file:///a%20b' };
    expect((await client.callTool({ name: 'link' })).content).toMatchObject([linked]);
    expect((await client.getPrompt({ name: 'link' })).messages[0].content).toMatchObject(linked);
    const { contents } = await client.readResource({ uri: 'mail://1' });
    expect(contents[0].uri).toBe('attachment:two%20words.pdf');
    expect(takeErrors()).toEqual([
      expect.stringContaining('file:///b: clients refuse "last week" as lastModified'),
      expect.stringContaining('two words.pdf: a URI starts with a scheme'),
    ]);
  });

  test('a source that gives 30 rows a call fills its pages', async () => {
    const { server, connect } = await start();
    const list = ({ cursor = '0' }) => ({
      resources: Array.from({ length: 30 }, (_, index) => ({ params: { id: +cursor + index } })),
      nextCursor: +cursor + 30 < 2010 ? String(+cursor + 30) : undefined,
    });
    server.resource('db://rows/{id}', resource({ list }));
    const { ask } = await connect();

    const pages = [(await ask('resources/list')).result];
    while (pages.at(-1).nextCursor)
      pages.push((await ask('resources/list', { cursor: pages.at(-1).nextCursor })).result);
    expect(pages.map(({ resources }) => resources.length)).toEqual([1000, 1000, 10]);
    expect(new Set(pages.flatMap((page) => page.resources.map(({ uri }) => uri))).size).toBe(2010);
  });

  test('arguments of null are absent', async () => {
    const { server, connect } = await start();
    const echo = (input) => JSON.stringify(input);
    server.tool('echo', { call: echo }).prompt('echo', { get: echo });
    const { ask } = await connect();
    const params = { name: 'echo', arguments: null };
    expect((await ask('tools/call', params)).result.content[0].text).toBe('{}');
    expect((await ask('prompts/get', params)).result.messages[0].content.text).toBe('{}');
  });
});
