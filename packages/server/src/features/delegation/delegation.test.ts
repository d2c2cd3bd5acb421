import { expect, test, vi } from 'vitest';
import { ResourceError } from '../../index.ts';
import {
  ada,
  connect,
  isAdmin,
  legacy,
  modern,
  modernMeta,
  pages,
  serve,
} from '../../server.fixture.ts';

const bob = { subject: 'bob', scopes: [] };
const tool = (name) => ({ name, inputSchema: { type: 'object' } });
const say = (text) => ({ content: [{ type: 'text', text }] });
const eventually = (check) => vi.waitFor(check, { interval: 1, timeout: 20_000 });
const told = ({ received }) =>
  received.flatMap(({ method, params }) =>
    method && !method.endsWith('acknowledged') ? (params?.uri ?? method) : [],
  );

/** Has a tool named after each caller, and every URI of the scheme `far`. */
function far(overrides = {}) {
  const calls = [];
  const watches = new Map();
  const has = (uri) => /^\s*far:/i.test(uri);
  const delegate = {
    find(list, name, { caller }) {
      if (list === 'resources') return has(name) ? { uri: name, name: 'Far' } : undefined;
      return name === caller.auth?.subject ? tool(name) : undefined;
    },
    handle({ method, params }, { caller }) {
      calls.push({ method, params, caller });
      if (method === 'tools/list') return { tools: [tool(caller.auth?.subject ?? 'nobody')] };
      if (method === 'tools/call') return say(params.name);
      if (method === 'resources/list')
        return { resources: ['far://a', 'far://secret'].map((uri) => ({ uri, name: uri })) };
      if (method === 'resources/read' && has(params.uri))
        return { contents: [{ uri: 'far://a', text: 'far' }] };
    },
    watch(uri, { caller, signal }) {
      const key = `${caller.auth?.subject} ${uri}`;
      watches.set(key, caller);
      signal.addEventListener('abort', () => watches.delete(key));
    },
    ...overrides,
  };
  return { module: (scope) => scope.delegate(delegate), delegate, calls, watches };
}

async function listen(server, auth, uris = ['far://a']) {
  const peer = connect(server, auth);
  const notifications = { resourceSubscriptions: uris, toolsListChanged: true };
  peer.send({
    jsonrpc: '2.0',
    id: 'l',
    method: 'subscriptions/listen',
    params: { _meta: modernMeta, notifications },
  });
  await eventually(() => expect(peer.received).toHaveLength(1));
  return { ...peer, accepted: peer.received[0].params.notifications.resourceSubscriptions };
}

test('it gets what no entry serves, with the caller and the raw parameters', async () => {
  const { server } = serve();
  const { module, calls } = far();
  server.tool('own', { call: () => 'own' }).mount(module);
  const request = modern(server, ada);
  expect((await request('tools/list')).tools.map(({ name }) => name)).toEqual(['own', 'ada']);
  expect(await request('tools/call', { name: 'own' })).toMatchObject(say('own'));
  expect(await request('tools/call', { name: 'ada', extra: 1 })).toMatchObject(say('ada'));
  expect(calls.at(-1)).toMatchObject({
    params: { name: 'ada', extra: 1, _meta: modernMeta },
    caller: { auth: ada },
  });
  await expect(request('tools/call', { name: 'bob' })).rejects.toMatchObject({
    message: 'Unknown tool: bob',
  });
  await expect(request('resources/read', { uri: 'near://a' })).rejects.toMatchObject({
    message: 'Resource not found: near://a',
  });
});

test('what an entry denies never falls through, however it is spelt', async () => {
  const { server } = serve();
  const { module, calls } = far();
  server.resource('far://secret', { name: 'Secret', allow: isAdmin, read: () => 'ours' });
  server
    .tool('bob', { allow: isAdmin, call: () => 'ours' })
    .tool('link', { call: (_, { link }) => link('far://secret') });
  server.mount(module);
  const request = modern(server, bob);
  const spellings = [
    'far://secret',
    'FAR://secret',
    'far://s%65cret',
    ' far://secret',
    'far://sec\tret',
    'far://secret?a=1',
    'far://secret#a',
  ];
  for (const uri of spellings) {
    await expect(request('resources/read', { uri })).rejects.toMatchObject({
      message: `Resource not found: ${uri}`,
    });
  }
  await expect(request('tools/call', { name: 'bob' })).rejects.toMatchObject({
    message: 'Unknown tool: bob',
  });
  expect((await request('tools/call', { name: 'link' })).isError).toBe(true);
  expect(calls).toEqual([]);
  expect((await listen(server, bob, [...spellings, 'far://a'])).accepted).toEqual(['far://a']);
  expect((await request('resources/list')).resources.map(({ uri }) => uri)).toEqual(['far://a']);
  expect((await request('tools/list')).tools.map(({ name }) => name)).toEqual(['link']);
});

test.each([
  ['allow', { allow: isAdmin }],
  ['allowInstance', { allowInstance: isAdmin }],
])('a path that %s denies does not fall through with other slashes', async (_, rule) => {
  const { server } = serve();
  const { module, calls } = far();
  server.resource('far://docs/hr/{name}', { name: 'HR', read: () => '', ...rule }).mount(module);
  const request = modern(server, bob);
  const paths = ['hr%2Fa', 'hr//a', '/hr/a', 'hr\\a', 'hr%5Ca', 'x%2F..%2Fhr/a', 'hr%2F.%2Fa?v=1'];
  for (const path of paths)
    await request('resources/read', { uri: `far://docs/${path}` }).catch(() => {});
  await request('resources/read', { uri: 'far://docs/open%2Fa' });
  expect(calls.map(({ params }) => params.uri)).toEqual(['far://docs/open%2Fa']);
});

test.each([1, 2, 3, 4, 9])('pages of %i give each item once, ours first', async (pageSize) => {
  const { server } = serve({ pageSize });
  const paged =
    (first, second) =>
    ({ params }) =>
      params.cursor === 'next'
        ? { tools: second.map(tool) }
        : { tools: first.map(tool), nextCursor: 'next' };
  server.mount(far({ handle: paged(['c', 'a', 'd', 'e'], ['f']) }).module);
  server.mount(far({ handle: paged(['hidden'], []) }).module, { allow: isAdmin });
  server.mount(far({ handle: paged(['g'], ['h', 'i']) }).module);
  for (const name of ['a', 'b']) server.tool(name, { call: () => '' });
  const names = (await pages(modern(server, bob), 'tools/list')).map(({ tools }) =>
    tools.map(({ name }) => name),
  );
  expect(names.flat().join('')).toBe('abcdefghi');
  expect(names.every(({ length }) => length > 0 && length <= pageSize)).toBe(true);
});

test('a cursor has a format, and is good for one list', async () => {
  const { server } = serve({ pageSize: 1 });
  server.mount(far().module);
  const request = modern(server, ada);
  const { nextCursor } = await request('resources/list');
  const fields = JSON.parse(Buffer.from(nextCursor, 'base64url').toString());
  expect(fields).toEqual([1, 'delegate', 'resources', 1, null, 1]);
  await expect(request('tools/list', { cursor: nextCursor })).rejects.toMatchObject({
    code: -32602,
  });
  for (const [index, value] of [
    [0, 2],
    [3, 'x'],
    [4, 5],
    [5, -1],
  ]) {
    const cursor = Buffer.from(JSON.stringify(fields.with(index, value))).toString('base64url');
    await expect(request('resources/list', { cursor })).rejects.toMatchObject({ code: -32602 });
  }
});

test('no shared cache may hold its lists, nor a read behind a rule', async () => {
  const hints = { ttlMs: 500, cacheScope: 'public' };
  const handle = ({ method }) => ({
    ...hints,
    [method === 'tools/list' ? 'tools' : 'contents']: [],
  });
  for (const [options, cacheScope] of [
    [{}, 'public'],
    [{ allow: isAdmin }, 'private'],
  ]) {
    const { server } = serve({ cache: { ttlMs: 9000, scope: 'public' } });
    const request = modern(server.mount(far({ handle }).module, options), ada);
    expect(await request('tools/list')).toMatchObject({ ttlMs: 500, cacheScope: 'private' });
    expect(await request('resources/read', { uri: 'far://a' })).toMatchObject({
      ttlMs: 500,
      cacheScope,
    });
  }
});

test("its module's rule hides all of it, and observers see the denial", async () => {
  const { server } = serve();
  const { module, calls, watches } = far({ names: { tools: ['bob'] } });
  const outcomes = [];
  server
    .mount(module, { allow: isAdmin })
    .observe(({ type, outcome }) => type === 'request' && outcomes.push(outcome));
  const request = modern(server, bob);
  expect((await request('tools/list')).tools).toEqual([]);
  await expect(request('tools/call', { name: 'bob' })).rejects.toMatchObject({
    message: 'Unknown tool: bob',
  });
  await expect(request('resources/read', { uri: 'far://a' })).rejects.toMatchObject({
    code: -32602,
  });
  expect((await listen(server, bob)).accepted).toBeUndefined();
  expect([calls, watches.size, outcomes]).toEqual([[], 0, ['ok', 'denied', 'not-found']]);
});

test("its module's middleware wraps its calls and reads, and neither lists nor another's calls", async () => {
  const { server } = serve();
  const seen = [];
  const { delegate } = far();
  server.mount((scope) =>
    scope.delegate(delegate).use(({ method }, next) => seen.push(method) && next()),
  );
  server.mount(
    far({
      find: (_, name) => tool(name),
      handle: () => ({ ...say('other'), tools: [], contents: [] }),
    }).module,
  );
  const request = modern(server, ada);
  await request('tools/list');
  expect(await request('tools/call', { name: 'other' })).toMatchObject(say('other'));
  await request('tools/call', { name: 'ada' });
  await request('resources/read', { uri: 'far://a' });
  expect(seen).toEqual(['tools/call', 'resources/read']);
  expect((await request('resources/read', { uri: 'other://a' })).contents).toEqual([]);
});

test('deadlines, the limit on answers and masking apply', async () => {
  const { server, errors } = serve({
    timeouts: { requestMs: 100 },
    limits: { responseSize: 1000 },
  });
  const answers = {
    slow: () => new Promise(() => {}),
    large: () => say('x'.repeat(2000)),
    faulty: () => JSON.parse('secret'),
    frank: () => Promise.reject(new ResourceError('Closed', { code: -32050 })),
  };
  server.mount(
    far({ find: (_, name) => tool(name), handle: ({ params }) => answers[params.name]() }).module,
  );
  const failure = (name) => modern(server)('tools/call', { name }).catch(({ message }) => message);
  expect(await Promise.all(Object.keys(answers).map(failure))).toEqual([
    expect.stringContaining('requestMs'),
    expect.stringContaining('responseSize'),
    'Internal error',
    'Closed',
  ]);
  expect(errors.map(String)).toContainEqual(expect.stringContaining('secret'));
});

test('its notifications reach only their caller, and ours reach all who may hear', async () => {
  const { server } = serve({ tenantOf: ({ subject }) => subject });
  const { module, watches } = far();
  let isOpen = true;
  server.mount(module, { allow: ({ auth }) => isOpen || auth === ada });
  const peers = [await listen(server, ada), await listen(server, bob)];
  const caller = watches.get('ada far://a');
  for (const uri of ['far://a', 'far://b'])
    caller.notify('notifications/resources/updated', { uri });
  for (const kind of ['tools', 'prompts']) caller.notify(`notifications/${kind}/list_changed`);
  caller.notify('notifications/message', { level: 'error', data: 'for legacy clients' });
  expect(peers.map(told)).toEqual([['far://a', 'notifications/tools/list_changed'], []]);

  await server.forAll().notifyUpdated('far://a');
  await server.forTenant('bob').notifyUpdated('far://a');
  isOpen = false;
  await server.forAll().notifyUpdated('far://a');
  watches.get('bob undefined').notify('notifications/tools/list_changed');
  expect(peers.map((peer) => told(peer).length)).toEqual([4, 2]);
});

test('a subscription outlasts its delegate, and passes to the next one or to an entry', async () => {
  const { server } = serve();
  const [first, second] = [far(), far()];
  server.mount(first.module);
  const peer = await legacy(server);
  await peer.request('resources/subscribe', { uri: 'far://a' });
  const updates = () => told(peer).filter((uri) => uri === 'far://a').length;
  expect(first.watches.size).toBe(2);

  await server.unmount(first.module);
  expect([first.watches.size, updates()]).toEqual([0, 1]);
  server.mount(second.module);
  await eventually(() => expect([second.watches.size, updates()]).toEqual([2, 2]));
  server.resource('far://a', { name: 'Ours', read: () => '' });
  await eventually(() => expect([second.watches.size, updates()]).toEqual([1, 3]));
  second.watches
    .get('undefined undefined')
    .notify('notifications/resources/updated', { uri: 'far://a' });
  expect(updates()).toBe(3);
  server.removeResource('far://a');
  await eventually(() => expect([second.watches.size, updates()]).toEqual([2, 4]));
  await server.close();
  expect(second.watches.size).toBe(0);
});

test('a caller ends with a second initialize, and with disconnect', async () => {
  const { server } = serve();
  const { module, calls } = far();
  const events = [];
  const record = (name) => calls.at(-1).caller.listen((event) => events.push(`${name} ${event}`));
  const peer = await legacy(server.mount(module));
  await peer.request('tools/list');
  record('first');
  await peer.request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'b', version: '1' },
  });
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/list', params: { _meta: modernMeta } };
  await new Promise((reply) =>
    server.endpoint.exchange(message, { send() {}, close() {}, reply }, { auth: ada }),
  );
  record('ada');
  await server.disconnect({ subject: 'ada' });
  expect(events).toEqual(['first ended', 'ada ended']);
});

test('a caller ends once with its channel, also for one who listens afterwards', async () => {
  const { server } = serve();
  const { module, calls } = far();
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/list', params: { _meta: modernMeta } };
  await new Promise((reply) =>
    server.mount(module).endpoint.exchange(message, { send() {}, close() {}, reply }, {}),
  );
  const [{ caller }] = calls;
  const events = [];
  for (const name of ['first', 'second']) {
    await new Promise((resolve) =>
      caller.listen((event) => resolve(events.push(`${name} ${event}`))),
    );
  }
  expect([caller.hasConnection, events]).toEqual([false, ['first ended', 'second ended']]);
});

test('a header that differs from its argument is refused', async () => {
  const { server } = serve();
  const properties = { region: { type: 'string', 'x-mcp-header': 'Region' } };
  const { module, calls } = far({
    find: (_, name) => ({ name, inputSchema: { type: 'object', properties } }),
  });
  const params = { name: 'a', arguments: { region: 'eu' }, _meta: modernMeta };
  const answer = await new Promise((reply) =>
    server
      .mount(module)
      .endpoint.exchange(
        { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
        { send() {}, close() {}, reply },
        { checkMirroredParam: (name, value) => `${name} is not ${value}` },
      ),
  );
  expect([JSON.parse(answer).error, calls]).toEqual([
    { code: -32020, message: 'Region is not eu' },
    [],
  ]);
});

test('a name that is taken leaves nothing behind, whichever came first', async () => {
  const { server, errors } = serve();
  server.resource('far://{id}', { name: 'Ours', read: () => '' });
  expect(() => server.mount(far({ names: { resourceTemplates: ['far://{id}'] } }).module)).toThrow(
    /is taken/,
  );
  expect(() => server.mount((scope) => scope.delegate({}))).toThrow(/find and handle/);
  expect(() => server.mount((scope) => far().module(scope) && JSON.parse(''))).toThrow(SyntaxError);
  expect((await modern(server)('server/discover')).capabilities.tools).toBeUndefined();

  server.mount(far({ names: { tools: ['a'], resources: ['far://a'] } }).module);
  expect(() => server.mount(far({ names: { tools: ['a'] } }).module)).toThrow(/is taken/);
  expect(() => server.mount((scope) => scope.tool('a', { call: () => '' }))).toThrow(
    /has this name too/,
  );
  server.tool('a', { call: () => '' });
  expect(errors.map(({ message }) => message)).toEqual([
    'Resource "far://a" of the mounted server is hidden by one that was added earlier',
    'Tool a: a mounted server has this name too',
  ]);
});

test('its completions do not lead to what an entry denies', async () => {
  const { server } = serve();
  const values = ['open', 'hr', 'hr/a', 'secret'];
  const handle = () => ({ completion: { values, total: 4 } });
  server.resource('far://docs/hr/{name}', { name: 'HR', allow: isAdmin, read: () => '' });
  server.resource('far://docs/secret', { name: 'Secret', allow: isAdmin, read: () => '' });
  server.mount(far({ find: (_, uriTemplate) => ({ uriTemplate }), handle }).module);
  const complete = async (auth, uri, filled = {}) => {
    const { completion } = await modern(server, auth)('completion/complete', {
      ref: { type: 'ref/resource', uri },
      argument: { name: 'a', value: '' },
      context: { arguments: filled },
    });
    expect(completion.total).toBeUndefined();
    return completion.values;
  };
  expect(await complete(bob, 'far://docs/{+a}')).toEqual(['open', 'hr']);
  expect(await complete(bob, 'far://docs/{a}')).toEqual(['open', 'hr']);
  expect(await complete(bob, 'far://docs/{a}/{b}')).toEqual(['open', 'hr/a', 'secret']);
  expect(await complete(bob, 'far://docs/{b}/{a}', { b: 'hr' })).toEqual([]);
  expect(await complete(ada, 'far://docs/{+a}')).toEqual(values);
});

test.each([
  ['far://hr/{name}', { allow: isAdmin }],
  ['far://hr/salaries', { allow: isAdmin }],
  ['far://{org}/{id}', { allowInstance: (it) => isAdmin(it) || it.params.org !== 'hr' }],
  ['far://{+path}', { allowInstance: (it) => isAdmin(it) || !it.uri.includes('hr') }],
])('a later variable cannot be completed first, to get round the rule of %s', async (key, rule) => {
  const { server, errors } = serve();
  const handle = () => ({ completion: { values: ['salaries'] } });
  server.resource(key, { name: 'Ours', read: () => '', ...rule });
  server.mount(far({ find: (_, uriTemplate) => ({ uriTemplate }), handle }).module);
  const complete = async (auth, uri, filled) => {
    const { completion } = await modern(server, auth)('completion/complete', {
      ref: { type: 'ref/resource', uri },
      argument: { name: 'b', value: '' },
      context: { arguments: filled },
    });
    return completion.values.join();
  };
  expect(await complete(bob, 'far://{a}/{b}', {})).toBe('');
  expect(await complete(bob, 'far://{a}/{b}', { a: '' })).toBe('');
  expect(await complete(bob, 'far://{a}/{b}', { a: 'hr' })).toBe('');
  expect(await complete(bob, 'far://{a}/{b}', { a: 'shop' })).toBe('salaries');
  expect(await complete(bob, 'other://{a}/{b}', {})).toBe('salaries');
  expect(await complete(ada, 'far://{a}/{b}', {})).toBe('salaries');
  expect(errors).toEqual([]);
});

test("a URI that it names wins over an entry's equivalent, unless that has a rule", async () => {
  const { server, errors } = serve();
  server.resource('far://open', { name: 'Open', read: () => 'ours' });
  server.resource('far://secret', { name: 'Secret', allow: isAdmin, read: () => 'ours' });
  const { module, watches } = far({ names: { resources: ['far://open/', 'far://secret/'] } });
  server.mount(module);
  const read = (uri) =>
    modern(server, bob)('resources/read', { uri }).then(
      ({ contents }) => contents[0].text,
      ({ message }) => message,
    );
  const uris = ['far://open/', 'far://open', 'FAR://open', 'far://secret/'];
  expect(await Promise.all(uris.map(read))).toEqual([
    'far',
    'ours',
    'ours',
    'Resource not found: far://secret/',
  ]);
  await listen(server, bob, ['far://open/']);
  expect(watches.has('bob far://open/')).toBe(true);
  expect(errors.map(String)).toEqual([expect.stringContaining('"far://secret/"')]);
});
