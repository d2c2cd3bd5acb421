import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import type { Scope } from '../../index.ts';
import { ada, isAdmin, legacy, modern, serve } from '../../server.fixture.ts';

const page = (text = 'text') => ({ name: 'Page', read: () => text });
const read = async (server, uri, auth?) =>
  (await modern(server, auth)('resources/read', { uri })).contents[0].text;

/** One of everything. */
const shop = (scope) =>
  scope
    .resource('shop://orders/{id}', {
      ...page(),
      tool: 'order',
      list: () => [{ params: { id: 1 } }],
      complete: { id: [1] },
    })
    .tool('refund', { call: () => 'done' })
    .prompt('apology', { get: () => 'Sorry' })
    .extension('com.example/shop', { methods: { 'shop/stats': { call: () => ({ total: 3 }) } } });

const REQUESTS = [
  ['resources/read', { uri: 'shop://orders/1' }],
  ['tools/call', { name: 'refund' }],
  ['prompts/get', { name: 'apology' }],
  ['shop/stats', {}],
  [
    'completion/complete',
    {
      ref: { type: 'ref/resource', uri: 'shop://orders/{id}' },
      argument: { name: 'id', value: '' },
    },
  ],
];
const LISTS = [
  'resources/list',
  'resources/templates/list',
  'tools/list',
  'prompts/list',
  'server/discover',
];

function everyAnswer(server, auth?) {
  const request = modern(server, auth);
  const all = [...REQUESTS, ...LISTS.map((method) => [method])];
  return Promise.all(
    all.map(([method, params]) => request(method, params).catch((error) => error)),
  );
}

test('a module that throws leaves nothing behind, and tells nobody', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const { server } = serve();
  const client = await legacy(server);
  const before = await everyAnswer(server);
  const cleanUp = vi.fn();
  const broken = (scope) => {
    shop(scope).mount((inner) => inner.resource('inner://a', page()) && cleanUp);
    throw new Error('No database');
  };

  expect(() => server.mount(broken)).toThrow('No database');
  vi.runAllTimers();
  vi.useRealTimers();
  expect(await everyAnswer(server)).toEqual(before);
  expect(client.received.filter(({ method }) => method)).toEqual([]);
  expect(cleanUp).toHaveBeenCalledOnce();
  expect(() => server.mount(shop)).not.toThrow();
});

test.each([
  ['a template', (scope) => scope.resource('shop://orders/{id}', page()), 'already been added'],
  ['its twin', (scope) => scope.resource('shop://orders/{number}', page()), 'shop://orders/{id}'],
  ['a tool', (scope) => scope.tool('order', { call: () => '' }), 'is taken'],
  ['a prompt', (scope) => scope.prompt('apology', { get: () => '' }), 'is taken'],
  ['an extension', (scope) => scope.extension('com.example/shop'), 'is taken'],
])('taking %s fails the whole module', async (_, clash, message) => {
  const { server } = serve();
  const before = await everyAnswer(server.mount(shop));
  expect(() => server.mount((scope) => clash(scope.resource('other://a', page())))).toThrow(
    message,
  );
  expect(await everyAnswer(server)).toEqual(before);
});

test.each([
  ['x://{a}/{+b}', 'x://{b}/{+c}', true],
  ['x://p{/a*}{?q}', 'x://p{/b*}{?q}', true],
  ['x://{a}/{b}', 'x://{a}/{+b}', false],
  ['x://{a}/{a}', 'x://{a}/{b}', false],
  ['x://p{?a}', 'x://p{?b}', false],
  ['x://p{;a}', 'x://p{;b}', false],
])('on the server, %s beside %s throws: %s', (first, second, isTwin) => {
  const { server } = serve();
  const add = () => server.resource(first, page()).resource(second, page());
  if (isTwin) expect(add).toThrow(first);
  else expect(add).not.toThrow();
  server.removeResource(first);
  server.removeResource(second);
  expect(() => server.mount((scope) => scope.resource(second, page()))).not.toThrow();
});

test('unmounting removes all that is left, tells subscribers, and waits for the clean-up', async () => {
  const { server } = serve();
  const log = [];
  let kept: Scope;
  const module = (scope) => {
    kept = shop(scope).mount(() => () => setImmediate().then(() => log.push('inner')));
    return () => setImmediate().then(() => log.push('outer'));
  };
  server.mount(module);
  kept.resource('late://a', { ...page(), watch: () => () => log.push('watch') });
  const client = await legacy(server);
  await client.request('resources/subscribe', { uri: 'late://a' });

  expect(await server.unmount(module)).toBe(true);
  expect(log).toEqual(['watch', 'inner', 'outer']);
  expect(client.received).toContainEqual(expect.objectContaining({ params: { uri: 'late://a' } }));
  for (const [method, params] of REQUESTS)
    await expect(modern(server)(method, params)).rejects.toBeDefined();
  expect((await modern(server)('tools/list')).tools).toEqual([]);
  expect(() => kept.tool('later', { call: () => '' })).toThrow('no longer mounted');
  expect(await server.unmount(module)).toBe(false);
  expect(await read(server.mount(module), 'shop://orders/1')).toBe('text');
});

test('closing runs each clean-up once, and reports one that fails', async () => {
  const { server, errors } = serve();
  const cleanUp = vi.fn();
  server.mount(() => cleanUp).mount(() => () => Promise.reject(new Error('Stuck')));
  await Promise.all([server.close(), server.close()]);
  expect(cleanUp).toHaveBeenCalledOnce();
  expect(errors).toEqual([new Error('Stuck')]);
  expect(() => server.mount(shop)).toThrow('closed');
});

test('a scope removes only its own, even under a name that it once had', async () => {
  const { server } = serve();
  const removed = [];
  const module = (scope) => {
    scope.resource('moved://a', page('first'));
    removed.push(
      scope.removeResource('shop://orders/{id}'),
      scope.removeTool('refund'),
      scope.removePrompt('apology'),
      scope.unmount(shop),
    );
  };
  server.mount(shop).mount(module);
  expect(await Promise.all(removed)).toEqual([false, false, false, false]);

  expect(server.removeResource('moved://a')).toBe(true);
  await server.resource('moved://a', page('second')).unmount(module);
  expect(await read(server, 'moved://a')).toBe('second');
});

test('allow holds for everything inside, on top of its own rules', async () => {
  const { server } = serve();
  const inner = (scope) => shop(scope).resource('own://a', { ...page(), allow: () => false });
  server.mount((scope) => scope.mount(inner), { allow: isAdmin });
  const open = serve().server.mount(shop);

  expect(await everyAnswer(server, ada)).toEqual(await everyAnswer(open));
  const [denied, absent] = [await everyAnswer(server), await everyAnswer(serve().server)];
  expect([denied[0], denied[3], denied[4], denied[5]]).toEqual([
    absent[0],
    absent[3],
    absent[4],
    absent[5],
  ]);
  expect([denied[1].message, denied[2].message]).toEqual([
    'Unknown tool: refund',
    'Unknown prompt: apology',
  ]);
  await expect(read(server, 'own://a', ada)).rejects.toMatchObject({ code: -32602 });
});

test.each([
  (scope) => scope.resource('x://a', { ...page(), cache: { scope: 'public' } }),
  (scope) =>
    scope.extension('com.example/a', {
      methods: { 'a/b': { cache: { scope: 'public' }, call() {} } },
    }),
])('allow beside a public cache throws: %#', (module) => {
  expect(() => serve().server.mount(module, { allow: isAdmin })).toThrow("cannot be 'public'");
});

test("a scope's middleware wraps its own entries only, after the rules, and no list", async () => {
  const { server } = serve();
  const seen = [];
  const note = (name) => (request, next) => seen.push(`${name} ${request.method}`) && next();
  server.resource('other://a', page());
  server.mount(
    (scope) => scope.mount((inner) => shop(inner).use(note('inner'))).use(note('outer')),
    { allow: isAdmin },
  );

  await everyAnswer(server);
  await read(server, 'other://a', ada);
  expect(seen).toEqual([]);
  for (const [method, params] of [...REQUESTS, ...LISTS.map((list) => [list])])
    await modern(server, ada)(method, params);
  expect(seen).toEqual(REQUESTS.flatMap(([method]) => [`outer ${method}`, `inner ${method}`]));
});

test.each([
  (request) => Object.assign(request, { params: {} }),
  (request) => Object.assign(request.params, { name: 'other' }),
  (request) => Object.assign(request.params.arguments, { id: 2 }),
])("a scope's middleware cannot change the parameters: %#", async (change) => {
  const { server, errors } = serve();
  const call = vi.fn();
  server.mount((scope) =>
    scope
      .tool('t', { input: z.object({ id: z.number() }), call })
      .use((request, next) => change(request) && next()),
  );
  await expect(
    modern(server)('tools/call', { name: 't', arguments: { id: 1 } }),
  ).rejects.toBeDefined();
  expect([call.mock.calls, errors]).toEqual([[], [expect.any(TypeError)]]);
});

test.each([
  [[Promise.resolve(shop)], 'await it'],
  [[async (scope) => shop(scope)], 'cannot be async'],
  [[{}], 'is a function'],
  [[shop, { alow: isAdmin }], 'Unknown option alow'],
  [[shop, { allow: false }], 'must be a function'],
])('a mistake in mounting is named: %#', async (given, message) => {
  const { server } = serve();
  expect(() => server.mount(...given)).toThrow(message);
  expect(await everyAnswer(server)).toEqual(await everyAnswer(serve().server));
});

test('a module is mounted once at a time', () => {
  const idle = () => {};
  expect(() => serve().server.mount(idle).mount(idle)).toThrow('mounted already');
});
