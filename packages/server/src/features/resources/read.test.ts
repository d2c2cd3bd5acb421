import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { json, ResourceError } from '../../index.ts';
import { isAdmin, legacy, modern, serve } from '../../server.fixture.ts';

const echo = { name: 'Echo', read: (params) => json(params) };

function reader(server) {
  const request = modern(server);
  return async (uri) => (await request('resources/read', { uri })).contents[0].text;
}

describe('routing', () => {
  test('a handler gets the values, and the URI as it was requested', async () => {
    const { server } = serve();
    server.resource('db://orders/{id}{?limit}', {
      name: 'Order',
      read: (params, { uri }) => json([params, uri]),
    });
    expect(JSON.parse(await reader(server)('DB://orders/caf%c3%a9?limit=5'))).toEqual([
      { id: 'café', limit: '5' },
      'DB://orders/caf%c3%a9?limit=5',
    ]);
  });

  test.each([
    [undefined, 'exact'],
    ['registration', 'wide'],
  ])('order %s picks the %s resource', async (order, expected) => {
    const { server } = serve({ order });
    server.resource('x://{+any}', { name: 'Wide', read: () => 'wide' });
    server.resource('x://a', { name: 'Exact', read: () => 'exact' });
    expect(await reader(server)('x://a')).toBe(expected);
  });

  test('a prefix rule gives the rest to its only variable', async () => {
    const { server } = serve();
    server.resource('file:///{path}', { ...echo, match: 'prefix' });
    expect(await reader(server)('file:///a/b%20c?d')).toBe('{"path":"a/b c?d"}');
  });

  test('any other prefix rule has the URI alone', async () => {
    const { server } = serve();
    server.resource('user://{id}/posts', {
      name: 'Posts',
      match: 'prefix',
      read: (params, { uri }) => json([params, uri]),
    });
    expect(await reader(server)('user://7/anything')).toBe('[{},"user://7/anything"]');
  });

  test('a removed resource is gone, and may be added again', async () => {
    const { server } = serve();
    const read = reader(server);
    server.resource('x://{a}', echo);
    expect([server.removeResource('x://{a}'), server.removeResource('x://{a}')]).toEqual([
      true,
      false,
    ]);
    await expect(read('x://1')).rejects.toMatchObject({ code: -32602 });
    server.resource('x://{a}', echo);
    expect(await read('x://1')).toBe('{"a":"1"}');
  });

  test('uriFor escapes values so that they read back', async () => {
    const { server } = serve();
    server.resource('f:///{+p}', { name: 'F', read: (_, { uriFor }) => uriFor({ p: 'C#/a%20b' }) });
    expect(await reader(server)('f:///x')).toBe('f:///C%23/a%2520b');
  });
});

describe('params', () => {
  const orders = () =>
    serve().server.resource('db://orders/{id}{?limit}', {
      ...echo,
      params: { id: z.coerce.number().int(), limit: z.coerce.number().default(20) },
    });

  test('are converted, and absent ones get their default', async () => {
    expect(await reader(orders())('db://orders/07')).toBe('{"id":7,"limit":20}');
  });

  test('a failure names the variable', async () => {
    await expect(reader(orders())('db://orders/1?limit=many')).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('"limit"'),
      data: { variable: 'limit' },
    });
  });

  test('a schema may be asynchronous', async () => {
    const { server } = serve();
    const params = { a: z.string().refine(async (a) => a === 'ok'), b: z.coerce.number() };
    const read = reader(server.resource('x://{a}/{b}', { ...echo, params }));
    expect(await read('x://ok/2')).toBe('{"a":"ok","b":2}');
    await expect(read('x://no/2')).rejects.toMatchObject({ data: { variable: 'a' } });
  });

  test('an asynchronous refinement runs once, and its throw is masked', async () => {
    const { server, errors } = serve();
    let runs = 0;
    const a = z.string().refine(async () => Promise.reject(new Error(`down ${++runs}`)));
    const read = reader(server.resource('x://{a}', { ...echo, params: { a } }));
    await expect(read('x://1')).rejects.toEqual({ code: -32603, message: 'Internal error' });
    expect(errors).toEqual([new Error('down 1')]);
  });

  test('an absent variable named like a member of Object is absent', async () => {
    const { server } = serve();
    server.resource('x://a{?constructor}', {
      ...echo,
      params: { constructor: z.string().default('none') },
    });
    expect(await reader(server)('x://a')).toBe('{"constructor":"none"}');
  });
});

describe('dot segments', () => {
  const unsafe = [
    'p:///../a',
    'p:///a/%2E%2E/b',
    'p:///a%5C..%5Cb',
    'p:///a/.',
    'p:///a%00',
    'list://a/b/..',
    'map://a?k=..',
    'map://a?..=v',
    'any://a/%2e%2e/b',
    'any://a/..?x',
    'any://a/%2e%2e%2f%ff',
  ];
  const withAll = (options = {}) =>
    serve()
      .server.resource('p:///{+path}', { ...echo, ...options })
      .resource('list://a{/parts*}', { ...echo, ...options })
      .resource('map://a{?rest*}', { ...echo, ...options })
      .resource('any://{a}/{b}', { ...echo, match: 'prefix', ...options });

  test.each(unsafe)('%s is refused unless allowed', async (uri) => {
    await expect(reader(withAll())(uri)).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('path segment'),
    });
    await expect(reader(withAll({ allowDotSegments: true }))(uri)).resolves.toBeTypeOf('string');
  });

  test('a tab, which URL drops, does not hide one', async () => {
    await expect(reader(withAll())('any://a/.\t./b')).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('path segment'),
    });
  });

  test.each(['.env', 'a..b', '.../x', '%252E%252E/a'])('%s is an ordinary name', async (path) => {
    expect(JSON.parse(await reader(withAll())(`p:///${path}`))).toEqual({
      path: decodeURIComponent(path),
    });
  });
});

describe('errors', () => {
  test.each(['x://null', 'x://undefined', 'y://nowhere', ''])(
    '%j is not found, by the code of its era',
    async (uri) => {
      const { server } = serve();
      server.resource('x://{a}', { name: 'A', read: ({ a }) => (a === 'null' ? null : undefined) });
      const error = { message: `Resource not found: ${uri}`, data: { uri } };
      await expect(modern(server)('resources/read', { uri })).rejects.toEqual({
        ...error,
        code: -32602,
      });
      await expect((await legacy(server)).request('resources/read', { uri })).rejects.toEqual({
        ...error,
        code: -32002,
      });
    },
  );

  test.each([
    [
      'x://a/{id}{?limit,tags*}',
      'x://a/1?limt=2&limit=1&limit=2',
      'takes the query parameters limit, tags.',
    ],
    ['x://a?q={q}{&page}', 'x://a?query=b', 'takes the query parameters q, page.'],
    ['x://a?q={q}', 'x://a', 'takes the query parameters q.'],
    ['x://a/{id}', 'x://a/1?limit=2', 'takes no query parameters.'],
  ])('%s explains the wrong query in %s, unless it is hidden', async (template, uri, hint) => {
    await expect(reader(serve().server.resource(template, echo))(uri)).rejects.toMatchObject({
      message: `Resource not found: ${uri}. ${template} ${hint}`,
    });
    await expect(
      reader(serve().server.resource(template, { ...echo, allow: isAdmin }))(uri),
    ).rejects.toMatchObject({
      message: `Resource not found: ${uri}`,
    });
  });

  test('a ResourceError reaches the client, without its cause', async () => {
    const { server, errors } = serve();
    const error = new ResourceError('Try later', { code: 42, data: { wait: 5 }, cause: 'secret' });
    server.resource('x://a', { name: 'A', read: () => Promise.reject(error) });
    await expect(reader(server)('x://a')).rejects.toEqual({
      code: 42,
      message: 'Try later',
      data: { wait: 5 },
    });
    expect(errors).toEqual([]);
  });

  test.each([new Error('password'), 'password', undefined, { code: -32602, message: 'password' }])(
    'a throw of %o is masked, and goes whole to onError',
    async (thrown) => {
      const { server, errors } = serve();
      server.resource('x://a', { name: 'A', read: () => Promise.reject(thrown) });
      await expect(reader(server)('x://a')).rejects.toEqual({
        code: -32603,
        message: 'Internal error',
      });
      expect(errors).toEqual([thrown]);
    },
  );

  test('what JSON cannot hold still gets an answer', async () => {
    const { server } = serve();
    const loop: Record<string, unknown> = {};
    loop.self = loop;
    server.resource('x://result', { name: 'A', read: () => ({ text: 'a', _meta: loop }) });
    server.resource('x://error', {
      name: 'B',
      read: () => Promise.reject(new ResourceError('No', { data: loop })),
    });
    await expect(reader(server)('x://result')).rejects.toEqual({
      code: -32603,
      message: 'Internal error',
    });
    await expect(reader(server)('x://error')).rejects.toEqual({ code: -32603, message: 'No' });
  });
});

describe('cache hints', () => {
  const cache = { ttlMs: 5000, scope: 'public' };

  test('default to private and stale, and are absent on legacy', async () => {
    const { server } = serve({ cache });
    server.resource('x://a', echo).resource('x://b', { ...echo, cache });
    const request = modern(server);
    expect(await request('resources/read', { uri: 'x://a' })).toMatchObject({
      ttlMs: 0,
      cacheScope: 'private',
    });
    expect(await request('resources/read', { uri: 'x://b' })).toMatchObject({
      ttlMs: 5000,
      cacheScope: 'public',
    });
    const result = await (await legacy(server)).request('resources/read', { uri: 'x://b' });
    expect(Object.keys(result)).toEqual(['contents']);
  });

  test.each(['server/discover', 'resources/list', 'resources/templates/list'])(
    '%s is private for as long as any access rule exists',
    async (method) => {
      const { server } = serve({ cache });
      const request = modern(server);
      server.tool('secret', { allow: isAdmin, call: () => '' });
      expect(await request(method)).toMatchObject({ ttlMs: 5000, cacheScope: 'private' });
      server.removeTool('secret');
      expect(await request(method)).toMatchObject({ ttlMs: 5000, cacheScope: 'public' });
    },
  );

  test('a public template is private under a spelling of a guarded URI', async () => {
    const { server } = serve();
    server
      .resource('f:///{+p}', { ...echo, cache })
      .resource('f:///secret/a', { ...echo, allow: () => true });
    const scopeOf = async (uri) => (await modern(server)('resources/read', { uri })).cacheScope;
    expect([await scopeOf('f:///open%2Fa'), await scopeOf('f:///secret%2Fa')]).toEqual([
      'public',
      'private',
    ]);
  });
});
