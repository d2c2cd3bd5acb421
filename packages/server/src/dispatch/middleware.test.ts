import { expect, test } from 'vitest';
import { ResourceError } from '../index.ts';
import { ada, legacy, modern, modernMeta, serve } from '../server.fixture.ts';

function withEcho(options = {}) {
  const served = serve(options);
  served.server.resource('x://{a}', { name: 'A', cache: { ttlMs: 9 }, read: ({ a }) => a });
  return served;
}

test('the first added is outermost, around every method of both eras', async () => {
  const { server } = withEcho();
  const events = [];
  for (const name of ['outer', 'inner']) {
    server.use(async ({ method }, next) => {
      events.push(`${name} ${method}`);
      const result = await next();
      events.push(`${name} done`);
      return result;
    });
  }
  await legacy(server);
  expect(await modern(server)('resources/read', { uri: 'x://1' })).toMatchObject({ ttlMs: 9 });
  expect(events).toEqual(
    ['initialize', 'resources/read'].flatMap((method) => [
      `outer ${method}`,
      `inner ${method}`,
      'inner done',
      'outer done',
    ]),
  );
});

test('it sees the caller, and may change the parameters and the result', async () => {
  const { server } = withEcho();
  server.use(async (request, next) => {
    request.params = { uri: `x://${request.auth.subject}` };
    return { ...(await next()), _meta: { traced: true } };
  });
  expect(await modern(server, ada)('resources/read', { uri: 'x://me' })).toMatchObject({
    contents: [{ text: 'ada' }],
    _meta: { traced: true, 'io.modelcontextprotocol/serverInfo': { name: 'test' } },
  });
});

test('the fields that it sets itself stand, and appear once', async () => {
  const { server } = withEcho();
  server.use(async (_, next) => ({ ...(await next()), ttlMs: 5, _meta: { traced: true } }));
  const message = { jsonrpc: '2.0', id: '"', method: 'resources/read' };
  const json = await new Promise((reply) =>
    server.endpoint.exchange(
      { ...message, params: { uri: 'x://1', _meta: modernMeta } },
      { reply },
    ),
  );

  expect(JSON.parse(json)).toMatchObject({ id: '"', result: { ttlMs: 5, cacheScope: 'private' } });
  expect(JSON.stringify(JSON.parse(json))).toBe(json);
});

test.each(['resources/read', 'resources/list'])(
  'it cannot answer %s from a cache',
  async (method) => {
    const { server, errors } = serve();
    server.resource('x://pay', { name: 'Payroll', allow: ({ auth }) => !!auth, read: () => 'all' });
    let kept: unknown;
    server.use(async (_, next) => {
      kept ??= await next();
      return kept;
    });
    await modern(server, ada)(method, { uri: 'x://pay' });
    await expect(modern(server)(method, { uri: 'x://pay' })).rejects.toMatchObject({
      code: -32603,
    });
    expect(errors).toMatchObject([{ message: expect.stringContaining('memo') }]);
  },
);

test.each([
  [() => Promise.reject(new ResourceError('Slow down')), 'Slow down'],
  [() => Promise.reject(new Error('password')), 'Internal error'],
  [(_, next) => void next(), 'Middleware must return a result, such as that of next()'],
])('its faults are answered like those of a handler: %#', async (middleware, message) => {
  const { server } = withEcho();
  await expect(modern(server.use(middleware))('resources/read', { uri: 'x://1' })).rejects.toEqual({
    code: -32603,
    message,
  });
});

test('a request that is cancelled while it waits never reaches its handler', async () => {
  const { server } = serve();
  let reads = 0;
  server.resource('x://a', { name: 'A', read: () => `${++reads}` });
  const peer = await legacy(server);
  const outcome = new Promise((resolve) => {
    server.use(async ({ signal }, next) => {
      await new Promise((resume) => signal.addEventListener('abort', resume));
      return next().finally(resolve);
    });
  });
  peer.send({ jsonrpc: '2.0', id: 'r', method: 'resources/read', params: { uri: 'x://a' } });
  peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'r' } });
  await outcome;
  expect(reads).toBe(0);
});

test('a read made by a tool passes through it as a read', async () => {
  const { server } = withEcho({ resourceTools: true });
  const seen = [];
  server.use(({ method, params }, next) => seen.push([method, params.uri]) && next());
  await modern(server)('tools/call', { name: 'read_resource', arguments: { uri: 'x://1' } });
  expect(seen).toEqual([
    ['tools/call', undefined],
    ['resources/read', 'x://1'],
  ]);
});

test('a handler can still ask when it or middleware has changed the parameters', async () => {
  const { server } = serve();
  server.use((request, next) => {
    request.params.name = 'sort';
    return next();
  });
  server.tool('sort', {
    input: { type: 'object' },
    call: async ({ ids }, { roots }) => `${ids.sort()} ${(await roots()).roots.length}`,
  });
  const _meta = { ...modernMeta, 'io.modelcontextprotocol/clientCapabilities': { roots: {} } };
  const call = (retry?) =>
    modern(server)('tools/call', { _meta, name: 'alias', arguments: { ids: [2, 1] }, ...retry });
  const { requestState } = await call();
  expect(
    (await call({ requestState, inputResponses: { roots: { roots: [] } } })).content[0].text,
  ).toBe('1,2 0');
});

test.each(['FILE:///hr/a', 'file:///open/../hr/a', 'file://localhost/hr/a'])(
  'it sees %s as a delegate would parse it, which still gets the URI as written',
  async (uri) => {
    const { server } = serve();
    const handle = ({ params: { uri } }) => ({ contents: [{ uri, text: new URL(uri).href }] });
    server.mount((scope) => scope.delegate({ find() {}, handle }));
    server.use(({ params }, next) => {
      if (String(params.uri).startsWith('file:///hr/')) throw new ResourceError('Refused');
      return next();
    });
    const read = (uri) => modern(server)('resources/read', { uri });
    await expect(read(uri)).rejects.toMatchObject({ message: 'Refused' });
    const open = uri.replace('hr', 'it');
    expect((await read(open)).contents).toEqual([{ uri: open, text: 'file:///it/a' }]);
  },
);

test("it cannot change a part's _meta in place, and may pass on one that is not plain JSON", async () => {
  const { server } = serve();
  const _meta = { at: new Date(0), owner: { name: 'ada' } };
  server.resource('x://a', { name: 'A', read: () => ({ text: 'a', _meta }) });
  const read = () => modern(server)('resources/read', { uri: 'x://a' });
  server.use((_, next) => next());
  expect((await read()).contents[0]._meta.at).toBe('1970-01-01T00:00:00.000Z');

  server.use(async (_, next) => {
    const result = await next();
    result.contents[0]._meta.owner.name = 'bob';
    return result;
  });
  await expect(read()).rejects.toThrow(/cannot change a resource's contents/);
  expect(_meta.owner.name).toBe('ada');
});
