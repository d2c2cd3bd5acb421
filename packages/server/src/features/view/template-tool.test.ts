import { expect, test } from 'vitest';
import { z } from 'zod';
import { blob, json } from '../../index.ts';
import { ada, isAdmin, modern, serve } from '../../server.fixture.ts';

function shop() {
  const { server } = serve({ resourceTools: true });
  for (const name of 'abc')
    server.resource(`x://${name}`, { name, read: () => blob('AQID', 'image/png') });
  server.resource('db://orders/{id}{?limit,since,tags*}', {
    name: 'Order',
    tool: 'get_order',
    allow: isAdmin,
    params: {
      id: z.coerce.number().int().describe('The order number'),
      limit: z.coerce.number().default(20),
      since: z.coerce.date().optional(),
    },
    read: (params) => json(params),
  });
  server.resource('f:///{+path}', { name: 'File', tool: 'get_file', read: ({ path }) => path });
  const call = (name, input, auth = ada) =>
    modern(server, auth)('tools/call', { name, arguments: input });
  const textOf = async (...args) => (await call(...args)).content[0].text;
  return { server, call, textOf };
}

const guest = { subject: 'guest', scopes: [] };

test("a template's tool keeps to the default budget without resourceTools", async () => {
  const { server } = serve();
  server.resource('x://big', { name: 'Big', tool: 'big', read: () => 'line\n'.repeat(200_000) });
  const { content } = await modern(server)('tools/call', { name: 'big' });
  expect(content.map(({ text }) => text).join('').length).toBeLessThanOrEqual(30_000);
});

test("a template's tool is read-only, and takes the template's variables", async () => {
  const { server, textOf } = shop();
  const request = modern(server, ada);
  const tool = (await request('tools/list')).tools.find(({ name }) => name === 'get_order');
  expect(tool).toMatchObject({
    name: 'get_order',
    annotations: { readOnlyHint: true },
    inputSchema: {
      required: ['id'],
      properties: {
        id: { type: 'integer', description: 'The order number' },
        limit: { type: 'number', default: 20 },
        since: { type: 'string' },
        tags: { type: 'array' },
      },
    },
  });
  expect(JSON.parse(await textOf('get_order', { id: 7, tags: ['a&b'], since: null }))).toEqual({
    id: 7,
    limit: 20,
    tags: ['a&b'],
  });
  expect(await textOf('get_file', { path: 'C#/a%20b?' })).toBe('C#/a%20b?');
});

test.each([
  ['get_order', {}, '"id" is required'],
  ['get_order', { di: 1 }, 'Ignored di: the inputs are id, limit, since, tags'],
  ['get_order', { id: 'seven' }, 'Invalid value for "id"'],
  ['get_order', { id: { a: {} } }, 'make no URI'],
  ['get_file', { path: '../a' }, 'path segment'],
  ['read_resource', {}, '"uri"'],
  ['read_resource', { uri: 'f:///a?b=1' }, 'takes no query parameters'],
  ['read_resource', { uri: 'x://none' }, 'Resource not found: x://none'],
  ['read_resource', { uri: 'x://none' }, 'list_resources'],
  ['read_resource', { uri: 'f:///{+path}' }, 'fill in'],
  ['list_resources', { cursor: 'page 2' }, 'Invalid cursor'],
])('%s with %j tells the model: %s', async (name, input, text) => {
  expect(await shop().call(name, input)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(text) }],
  });
});

test("a template's tool is hidden and removed with its resource", async () => {
  const { server, call } = shop();
  const unknown = { code: -32602, message: 'Unknown tool: get_order' };
  await expect(call('get_order', { id: 1 }, guest)).rejects.toEqual(unknown);
  server.removeResource('db://orders/{id}{?limit,since,tags*}');
  await expect(call('get_order', { id: 1 })).rejects.toEqual(unknown);
});

test("a template's tool demands what its schemas demand, and their references resolve", async () => {
  const params = { q: z.string().meta({ id: 'Query' }), page: z.string().optional() };
  const { server } = serve();
  server.resource('x://search{?q,page}', {
    name: 'Search',
    tool: 'search',
    params,
    read: () => '',
  });
  const [{ inputSchema }] = (await modern(server)('tools/list')).tools;
  const call = (input) => modern(server)('tools/call', { name: 'mirror', arguments: input });
  server.tool('mirror', { input: inputSchema, call: () => 'valid' });
  expect(inputSchema.required).toEqual(['q']);
  expect((await call({ q: 'tea' })).content[0].text).toBe('valid');
  expect((await call({ q: 1 })).content[0].text).toContain('Expected "string"');
});
