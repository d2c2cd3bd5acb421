import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { blob, json, ResourceError } from '../../index.ts';
import { ada, isAdmin, legacy, modern, modernMeta, serve } from '../../server.fixture.ts';

const bytes = new Uint8Array([1, 2, 3]);
const said = (text) => ({ type: 'text', text });

function withTool(definition) {
  const { server, errors } = serve();
  server.tool('t', definition);
  server.resource('x://secret', {
    name: 'Secret',
    mimeType: 'text/csv',
    allow: isAdmin,
    read: () => 'a,b',
  });
  const call = (input?, auth?) =>
    modern(server, auth)('tools/call', { name: 't', arguments: input });
  const listing = async () => (await modern(server)('tools/list')).tools[0];
  return { server, errors, call, listing };
}

describe('arguments', () => {
  test('are advertised, validated and converted by a Standard Schema', async () => {
    const input = z.object({ a: z.number(), b: z.number().default(2) });
    const { call, listing } = withTool({ input, call: ({ a, b }) => `${a + b}` });
    expect((await listing()).inputSchema).toMatchObject({ type: 'object', required: ['a'] });
    expect((await call({ a: 1 })).content).toEqual([said('3')]);
    expect(await call({ a: 'one' })).toMatchObject({
      isError: true,
      content: [said(expect.stringContaining('for t: a: '))],
    });
  });

  test('are validated by plain JSON Schema, which is advertised unchanged', async () => {
    const input = Object.freeze({
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      $defs: { pair: { type: 'array', prefixItems: [{ type: 'string' }, { type: 'integer' }] } },
      properties: { pair: { $ref: '#/$defs/pair' } },
    });
    const { call, listing } = withTool({ input, call: ({ pair }) => json(pair) });
    expect((await call({ pair: ['a', 1] })).content).toEqual([said('["a",1]')]);
    expect(await call({ pair: ['a', 'b'] })).toMatchObject({
      isError: true,
      content: [said(expect.stringContaining('pair.1: '))],
    });
    expect((await listing()).inputSchema).toEqual(input);
  });

  test.each([
    [{ list: [1, 2] }, undefined],
    [{ list: [1, 1] }, 'Duplicate items'],
    [{ list: Array.from({ length: 200_000 }, (_, index) => index) }, 'too many items'],
    [{ site: `http://${'a'.repeat(100)} ` }, 'format'],
    [{ '\ud800': 1 }, 'not valid Unicode'],
    [{ '\\ud800': 1, '\u{1f600}': 1 }, undefined],
  ])('that could stall or break the validator get an answer: %#', async (given, problem) => {
    const input = {
      properties: { list: { uniqueItems: true }, site: { format: 'url' } },
      additionalProperties: { type: 'number' },
    };
    const { content } = await withTool({ input, call: () => 'ran' }).call(given);
    expect(content[0].text).toContain(problem ?? 'ran');
  });

  test.each([
    [z.string(), /schema of an object/],
    [{ properties: { a: { $ref: 'https://schemas.invalid/a' } } }, /nothing is ever fetched/],
    [{ a: z.string() }, /schema of an object/],
    [{ type: z.string() }, /schema of an object/],
    [{ '~standard': { version: 1, vendor: 'bare', validate: () => ({}) } }, /Standard JSON Schema/],
    [{ $schema: 'https://example.com/dialect' }, /not supported/],
    [{ properties: { a: { type: 'string', 'x-mcp-header': 'a b' } } }, /not a header name/],
    [
      { properties: { a: { type: 'number', 'x-mcp-header': 'A' } } },
      /string, an integer or a boolean/,
    ],
    [
      { properties: { a: { items: { type: 'string', 'x-mcp-header': 'A' } } } },
      /only "properties"/,
    ],
    [
      {
        properties: {
          a: { type: 'string', 'x-mcp-header': 'A' },
          b: { type: 'string', 'x-mcp-header': 'a' },
        },
      },
      /used twice/,
    ],
  ])('the schema %# is refused at registration', (input, message) => {
    expect(() => withTool({ input, call: () => '' })).toThrow(message);
  });

  test('that are mirrored in headers are put to the transport', async () => {
    const input = z.object({
      to: z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) }),
    });
    const { server } = withTool({ input, call: () => '' });
    const params = { _meta: modernMeta, name: 't', arguments: { to: { region: 'eu' } } };
    const [answer, refusal] = await new Promise((resolve) => {
      const channel = { send: () => true, close() {}, reply: (...args) => resolve(args) };
      const checkMirroredParam = (name, value) => `${name} is not ${value}`;
      server.endpoint.exchange({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }, channel, {
        checkMirroredParam,
      });
    });
    expect([JSON.parse(answer).error, refusal]).toEqual([
      { code: -32020, message: 'Region is not eu' },
      'bad-request',
    ]);
  });
});

describe('results', () => {
  test.each([
    [undefined, []],
    ['a', [said('a')]],
    [
      [json([1]), said('b')],
      [said('[1]'), said('b')],
    ],
    [blob(bytes, 'image/png'), [{ type: 'image', data: 'AQID', mimeType: 'image/png' }]],
    [blob(bytes, 'audio/wav'), [{ type: 'audio', data: 'AQID', mimeType: 'audio/wav' }]],
    [
      blob(bytes, 'application/pdf'),
      [
        {
          type: 'resource',
          resource: { uri: 'attachment:data', blob: 'AQID', mimeType: 'application/pdf' },
        },
      ],
    ],
    [{ content: 'a' }, [said('a')]],
  ])('%j becomes blocks', async (returned, content) => {
    const result = await withTool({ call: () => returned }).call();
    expect([result.content, result.isError]).toEqual([content, undefined]);
  });

  test.each([[{ total: 3 }], [7], [{ type: 'image' }]])(
    '%j is an error that says what to return',
    async (returned) => {
      expect(await withTool({ call: () => returned }).call()).toMatchObject({
        isError: true,
        content: [said(expect.stringContaining('must return'))],
      });
    },
  );

  test('with an output schema are validated, stripped, and repeated as text', async () => {
    const output = z.object({ content: z.string() });
    const { call } = withTool({ output, call: () => ({ content: 'a', password: 'b' }) });
    const { content, structuredContent } = await call();
    expect([content, structuredContent]).toEqual([[said('{"content":"a"}')], { content: 'a' }]);
  });

  test('are held to plain JSON Schema as they travel', async () => {
    const output = {
      type: 'object',
      properties: { at: { type: 'string' } },
      additionalProperties: false,
    };
    const { call } = withTool({ output, call: () => ({ at: new Date(0), gone: undefined }) });
    expect((await call()).structuredContent).toEqual({ at: '1970-01-01T00:00:00.000Z' });
  });

  test.each([{ output: { id: z.number() } }, { inputSchema: {} }, { allowInstance: () => false }])(
    'with the mistaken option %# are refused at registration',
    (option) => {
      expect(() => withTool({ ...option, call: () => '' })).toThrow(
        /one Standard Schema|no option/,
      );
    },
  );

  test('may link and embed by template and values', async () => {
    const { server, call } = withTool({
      call: async (_, { link, embed }) => [
        await link('f:///{+p}', { p: 'C#/a' }),
        await embed('f:///{+p}', { p: 'a?' }),
      ],
    });
    server.resource('f:///{+p}', { name: 'F', read: ({ p }) => p });
    expect((await call()).content).toMatchObject([
      { uri: 'f:///C%23/a' },
      { resource: { text: 'a?' } },
    ]);
  });

  test('that miss their output schema are reported, not sent', async () => {
    const { call, errors } = withTool({
      output: z.object({ a: z.number() }),
      call: () => ({ a: 'password' }),
    });
    expect(JSON.stringify(await call())).not.toContain('password');
    expect(errors[0].message).toContain('does not fit its output schema: a: ');
  });

  test.each([
    [new ResourceError('No stock'), 'No stock', 0],
    [new Error('password'), 'Internal error', 1],
  ])('a throw of %o gives isError', async (thrown, text, reported) => {
    const { call, errors } = withTool({ call: () => Promise.reject(thrown) });
    expect(await call()).toMatchObject({ isError: true, content: [said(text)] });
    expect(errors).toHaveLength(reported);
  });

  test.each([
    ['link', { type: 'resource_link', uri: 'x://secret', name: 'Secret', mimeType: 'text/csv' }],
    [
      'embed',
      { type: 'resource', resource: { uri: 'x://secret', mimeType: 'text/csv', text: 'a,b' } },
    ],
  ])("%s works under the caller's permissions", async (name, block) => {
    const { call } = withTool({
      call: async (_, context) => ['See', await context[name]('x://secret')],
    });
    expect((await call({}, ada)).content).toEqual([said('See'), block]);
    expect(await call()).toMatchObject({
      isError: true,
      content: [said('Resource not found: x://secret')],
    });
  });

  test.each(['link', 'embed'])('a failing %s that is not awaited names the slip', async (name) => {
    const { call } = withTool({ call: (_, context) => ['See', context[name]('x://secret')] });
    expect(await call()).toMatchObject({
      isError: true,
      content: [said(expect.stringContaining('Await link() and embed()'))],
    });
  });
});

test('a denied tool is an unknown tool', async () => {
  const { call, listing } = withTool({ allow: isAdmin, call: () => 'ran' });
  expect(await listing()).toBeUndefined();
  await expect(call()).rejects.toEqual({ code: -32602, message: 'Unknown tool: t' });
  expect((await call({}, ada)).content).toEqual([said('ran')]);
});

describe('older revisions', () => {
  const link = { type: 'resource_link', uri: 'x://a', name: 'A' };

  test.each([
    ['2024-11-05', ['resource', 'text', 'text'], false],
    ['2025-03-26', ['audio', 'text', 'text'], false],
    ['2025-06-18', ['audio', 'resource_link'], true],
  ])('%s gets the blocks %j', async (revision, types, isStructured) => {
    const { server } = withTool({
      output: z.object({ n: z.number() }),
      call: () => ({ content: [blob(bytes, 'audio/wav'), link], structuredContent: { n: 1 } }),
    });
    const { request } = await legacy(server, revision);
    const result = await request('tools/call', { name: 't' });
    expect(result.content.map(({ type }) => type)).toEqual(types);
    expect(JSON.stringify(result)).toMatch(/AQID.*x:\/\/a/);
    expect('structuredContent' in result).toBe(isStructured);
    expect('outputSchema' in (await request('tools/list')).tools[0]).toBe(isStructured);
  });

  test('get a structured list as text alone', async () => {
    const { server, call } = withTool({ output: z.array(z.number()), call: () => [1, 2] });
    const { request } = await legacy(server);
    expect((await call()).structuredContent).toEqual([1, 2]);
    expect(await request('tools/call', { name: 't' })).toEqual({ content: [said('[1,2]')] });
    expect((await request('tools/list')).tools[0].outputSchema).toBeUndefined();
  });
});
