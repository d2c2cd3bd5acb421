import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { memoryBackplane } from '../backplane.ts';
import { InsufficientScopeError, ResourceError } from '../index.ts';
import { ada, isAdmin, legacy, modern, serve } from '../server.fixture.ts';
import { createGate } from '../transport.ts';

function setUp(options?) {
  const { server, errors } = serve({ resourceTools: true, ...options });
  const events = [];
  server
    .resource('doc://{id}', { name: 'Doc', read: () => 'text' })
    .resource('secret://a', { name: 'Secret', allow: isAdmin, read: () => '' })
    .tool('secret', { allow: isAdmin, call() {} });
  return { server, errors, events, stop: server.observe((event) => events.push(event)) };
}

test('an observer that throws or rejects harms no request and no other observer', async () => {
  const { server, errors, events, stop } = setUp();
  stop();
  server.observe(() => {
    throw new Error('Thrown');
  });
  server.observe(() => Promise.reject(new Error('Rejected')));
  server.observe((event) => events.push(event));
  const { contents } = await modern(server)('resources/read', { uri: 'doc://a' });
  expect([contents[0].text, events.length]).toEqual(['text', 1]);
  await expect.poll(() => errors.map(({ message }) => message)).toEqual(['Thrown', 'Rejected']);
});

test('denied differs from missing for tools too, and a nested read is no second request', async () => {
  const { server, events } = setUp();
  const call = (name, uri?) => modern(server)('tools/call', { name, arguments: { uri } });
  await call('secret').catch(() => {});
  await call('none').catch(() => {});
  await call('read_resource', 'secret://a');
  expect(events.filter(({ method }) => !method.endsWith('/list'))).toMatchObject([
    { type: 'request', name: 'secret', outcome: 'denied' },
    { type: 'request', name: 'none', outcome: 'not-found' },
    { type: 'nested', uri: 'secret://a', outcome: 'denied' },
    { type: 'request', name: 'read_resource', outcome: 'denied' },
  ]);
});

test("middleware knows the request, and shares its trace with the request's event", async () => {
  const { server, events } = setUp();
  const seen = [];
  server.use((request, next) => seen.push(request) && next());
  const { request } = await legacy(server, '2025-06-18');
  const _meta = { traceparent: '00-1-2-01', other: 'Left out' };
  await request('tools/call', { name: 'read_resource', arguments: { uri: 'doc://a' }, _meta });

  const [outer, inner] = seen.slice(-2);
  expect(outer).toMatchObject({
    id: 2,
    revision: '2025-06-18',
    nested: false,
    template: undefined,
  });
  expect(inner).toMatchObject({ id: 2, nested: true, template: 'doc://{id}' });
  expect(outer.trace).toEqual({ traceparent: '00-1-2-01' });
  expect(events.at(-1).trace).toBe(outer.trace);
  expect(events.at(-2).trace).toBe(inner.trace);
});

test('rejected tokens are told, and no event holds a token', async () => {
  const authenticate = (token) => {
    if (token === 'k3y-narrow') throw new InsufficientScopeError(['more']);
    if (token === 'k3y-broken') throw new Error(`Cannot check ${token}`);
    const upstream = { headers: { authorization: `Bearer ${token}` } };
    const link = `https://example.com/?access_token=${token}`;
    const api = { client: { defaults: upstream } };
    const wrapped = [new Headers(upstream.headers), new URL(link), new Map([['key', token]])];
    const auth = { ...ada, org: 'acme', token, upstream, link, api, ...wrapped };
    return token === 'k3y-good' ? auth : undefined;
  };
  const { server, events } = setUp({ authenticate });
  const gate = createGate(server.endpoint, {});
  const identify = (token) => gate.identify(token && `Bearer ${token}`, 'localhost', '/mcp');
  for (const token of [undefined, 'k3y-forged', 'k3y-narrow', 'k3y-broken']) await identify(token);
  const { auth } = await identify('k3y-good');
  await modern(server, auth)('resources/read', { uri: 'doc://a' });

  expect(events.map(({ type, outcome }) => `${type} ${outcome}`)).toEqual([
    'authentication missing',
    'authentication invalid',
    'authentication insufficient-scope',
    'authentication error',
    'request ok',
  ]);
  expect(events.at(-1).auth).toEqual({ ...ada, org: 'acme' });
  expect(inspect(events, { depth: null, showHidden: true })).not.toContain('k3y');
});

test.each([
  [(token) => Object.assign(new Error('401'), { config: { headers: { token } } }), '401'],
  [(token) => new Error('Failed', { cause: new Error(`GET /?key=${token}`) }), 'Failed'],
  [(token) => new ResourceError(`No ${token}`, { code: 7 }), 'No [token]', 7],
])('an error that holds the token is cut to its message (%#)', async (fault, message, code) => {
  const { server, events } = setUp({ authenticate: (token) => ({ ...ada, token }) });
  server.resource('api://a', {
    name: 'A',
    read: (_, { auth }) => Promise.reject(fault(auth.token)),
  });
  const { auth } = await createGate(server.endpoint).identify('Bearer k3y-good', 'localhost', '/');
  await modern(server, auth)('resources/read', { uri: 'api://a' }).catch(() => {});
  expect([events[0].error.message, events[0].error.code]).toEqual([message, code]);
  expect(inspect(events, { depth: null, showHidden: true })).not.toContain('k3y');
});

test('a token that is rejected when it is checked again is told', async () => {
  const holders = [ada, undefined];
  const timeouts = { reauthenticateMs: 1000 };
  const { server, events } = setUp({ authenticate: () => holders.shift(), timeouts });
  const caller = await createGate(server.endpoint).identify('Bearer k3y', 'localhost', '/');
  await caller.reauthenticate();
  expect(events).toEqual([{ type: 'authentication', outcome: 'invalid' }]);
});

test('deliveries and the backplane are told, and status follows', async () => {
  const backplane = memoryBackplane();
  const listeners = [];
  const { server, events } = setUp({
    backplane: Object.assign(backplane, {
      listen: (listener) => listeners.push(listener) && (() => {}),
    }),
  });
  const { request } = await legacy(server);
  await request('resources/subscribe', { uri: 'doc://a' });
  await server.notifyUpdated('doc://a');
  expect(events.findLast(({ uri, type }) => uri && type === 'delivery')).toMatchObject({
    method: 'notifications/resources/updated',
    uri: 'doc://a',
    template: 'doc://{id}',
  });

  backplane.isUp = false;
  listeners[0].down();
  expect(server.status()).toEqual({
    backplane: 'down',
    closing: false,
    requestsInFlight: 0,
    subscriptions: 1,
    watches: 0,
  });
  backplane.isUp = true;
  listeners[0].gap();
  const states = events.filter(({ type }) => type === 'backplane').map(({ state }) => state);
  expect(states).toEqual(['down', 'up']);

  const closing = server.close();
  expect(server.status()).toMatchObject({ backplane: 'up', closing: true });
  await closing;
  expect(server.status().subscriptions).toBe(0);
});
