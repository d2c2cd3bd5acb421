import { events } from '@mcp-resources/events';
import { ResourceError, ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { Client } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { eventually, gate } from '../behaviour/waiting.fixture.ts';
import {
  _meta,
  addNotes,
  connect,
  follow,
  NEVER,
  name,
  named,
  OFTEN,
  rawClient,
  serverWith,
} from './harness.fixture.ts';

const A = 'note://a';
const FORBIDDEN = { code: -32024 };
const as = (subject, more = {}) => ({ auth: { subject, scopes: [], ...more } });

describe.each(['stdio', 'serveHttp', 'createFetchHandler', 'WebSocket'])('over %s', (over) => {
  test.each([
    ['poll', OFTEN],
    ['push', NEVER],
  ])(
    'the official client hears by %s of a note that comes, changes and goes',
    async (mode, options) => {
      const server = serverWith(options);
      const store = addNotes(server);
      const { extension } = await connect(server, { over });
      expect((await extension.list()).events).toMatchObject([{ name, delivery: ['poll', 'push'] }]);
      const next = await follow(extension, A, mode);
      const ids = new Set();
      for (const text of ['one', 'two', 'one', 'two', undefined]) {
        store.set('a', text);
        const event = await next();
        expect(event).toMatchObject({ name, data: { uri: A } });
        ids.add(event.eventId);
      }
      expect(ids.size).toBe(5);
      await next.subscription.cancel();
      await eventually(() =>
        expect(server.status()).toMatchObject({ subscriptions: 0, watches: 0 }),
      );
      expect(server.errors).toEqual([]);
    },
  );
});

describe('a cursor', () => {
  test('gives the same event on any replica, in either mode', async () => {
    const notes = new Map([['a', 'one']]);
    const [first, second] = [serverWith(), serverWith()].map((server) => {
      addNotes(server, {}, notes);
      return rawClient(server);
    });
    const { cursor, ...rest } = await first.poll(A);
    expect(rest).toMatchObject({ events: [], truncated: false, hasMore: false, nextPollMs: 5000 });
    expect(await second.poll(A, cursor)).toMatchObject({ events: [], cursor });
    notes.set('a', 'two');
    const polled = await first.poll(A, cursor);
    const stream = await second.stream(A, { cursor });
    expect(stream.first.params).toMatchObject({ cursor, truncated: false, heartbeatMs: 30_000 });
    const { eventId } = polled.events[0];
    expect((await stream.nth(1)).params).toMatchObject({ eventId, cursor: polled.cursor });
  });

  test('of format 1 stays valid', async () => {
    const server = serverWith();
    const store = addNotes(server, {}, new Map([['a', 'one']]));
    const cursor = '1.AAAAAAAAAAAA.7.NcSbo16zV7nPxRRHaQbw8Z';
    expect(await rawClient(server).poll(A, cursor)).toMatchObject({ events: [], cursor });
    store.set('a', 'two');
    expect((await rawClient(server).poll(A, cursor)).cursor).toMatch(/^1\.A{12}\.8\./);
  });

  test.each(['', 'nonsense', '2.a.b.c'])(
    'that cannot be read, like %j, is a gap',
    async (cursor) => {
      const server = serverWith();
      addNotes(server);
      const client = rawClient(server);
      expect(await client.poll(A, cursor)).toMatchObject({ events: [], truncated: true });
      expect((await client.stream(A, { cursor })).first.params.truncated).toBe(true);
    },
  );

  test('stands for the redacted text', async () => {
    const server = serverWith();
    const store = addNotes(server, { redact: (text) => text.replace(/\d+/, '#') });
    store.set('a', 'pin 1');
    const client = rawClient(server);
    const { cursor } = await client.poll(A);
    store.set('a', 'pin 2');
    expect(await client.poll(A, cursor)).toMatchObject({ events: [], cursor });
  });
});

describe('a request that cannot be served', () => {
  test.each([
    ['events/poll', { name: 'other' }, -32023],
    ['events/stream', { name: 'other' }, -32023],
    ['events/poll', { name }, -32602],
    ['events/poll', { name, arguments: { uri: A, more: 1 } }, -32602],
    ['events/poll', { ...named(A), cursor: 7 }, -32602],
    ['events/list', { cursor: 'next' }, -32602],
    ['events/poll', named('other://a'), -32024],
    ['events/stream', named('other://a'), -32024],
    ['events/subscribe', { ...named(A), delivery: { url: '', secret: '' } }, -32026],
  ])('%s with %j gets %i', async (method, params, code) => {
    const server = serverWith();
    addNotes(server);
    await expect(rawClient(server).request(method, params)).rejects.toMatchObject({ code });
  });

  test('a client of an earlier revision finds no such extension', async () => {
    const client = new Client({ name: 'old', version: '1' });
    await client.connect(connectInMemory(serverWith()));
    expect(client.getServerCapabilities().extensions).toBeUndefined();
    const listing = client.request({ method: 'events/list' }, z.object({}));
    await expect(listing).rejects.toMatchObject({ code: -32601 });
  });

  test.each(['poll', 'stream', 'subscribe', 'unsubscribe'])(
    'events/%s needs Mcp-Name',
    async (verb) => {
      const http = await serveHttp(serverWith(), { port: 0 });
      onTestFinished(() => http.close());
      const method = `events/${verb}`;
      const response = await fetch(http.url, {
        method: 'POST',
        headers: {
          authorization: 'Bearer ana',
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
          'mcp-protocol-version': '2026-07-28',
          'mcp-method': method,
        },
        body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...named(A), _meta } }),
      });
      expect([response.status, (await response.json()).error.code]).toEqual([400, -32020]);
    },
  );

  test('wrong options throw', () => {
    expect(() => events({ interval: 1 })).toThrow('The options are intervalMs, webhooks');
    expect(() => events({ intervalMs: 30_001 })).toThrow('from 1 to 30000');
    const server = new ResourceServer({ name: 's', version: '1' });
    expect(() => server.mount(events({ webhooks: true }))).toThrow('authenticate');
  });
});

describe('a stream', () => {
  test.each([
    ['no watch', undefined],
    ['a watch that says it cannot tell', () => false],
  ])('reads a resource with %s again at the interval', async (_, watch) => {
    const server = serverWith(OFTEN);
    const store = addNotes(server, { watch });
    const stream = await rawClient(server).stream(A);
    store.set('a', 'one');
    await stream.nth(1);
    expect(stream.kinds()).toEqual(['active', 'event']);
  });

  test('sends heartbeats with the cursor, and outlasts the deadline of requests', async () => {
    const server = serverWith(NEVER, { timeouts: { requestMs: 500 } });
    addNotes(server);
    const stream = await rawClient(server).stream(A, { heartbeatMs: 1 });
    const { cursor, heartbeatMs } = stream.first.params;
    expect(heartbeatMs).toBe(1000);
    const method = 'notifications/events/heartbeat';
    expect(await stream.nth(1)).toMatchObject({ method, params: { cursor } });
  });

  test('counts as a subscription, and not as a request in flight', async () => {
    const server = serverWith(NEVER, { limits: { requestsInFlight: 1, subscriptions: 3 } });
    addNotes(server);
    server.resource('slow://a', { name: 'Slow', read: () => gate().opened });
    const client = rawClient(server);
    client.request('resources/read', { uri: 'slow://a' }).catch(() => {});
    const streams = await Promise.all([1, 2, 3, 4].map(() => client.stream(A)));
    expect(streams.flatMap(({ kinds }) => kinds())).toEqual([
      'active',
      'active',
      'active',
      'answer',
    ]);
    expect(streams[3].first.error).toMatchObject({
      code: -32025,
      data: { limit: 'subscriptions' },
    });
  });

  test.each([100, 7500])('is refused where subscriptions may hold %i bytes', async (bytes) => {
    const server = serverWith(NEVER, { limits: { subscriptionBytes: bytes } });
    addNotes(server);
    const { error } = (await rawClient(server).stream(A)).first;
    expect(error).toMatchObject({ code: -32025, data: { limit: 'subscriptions' } });
  });

  test('takes a failed read for no change, says so once, and tries again', async () => {
    const server = serverWith(OFTEN);
    const store = addNotes(server, {}, new Map([['a', 'one']]));
    const client = rawClient(server);
    const stream = await client.stream(A);
    store.set('a', new Error('the secret cause'));
    expect((await stream.nth(1)).params.error).toEqual({ code: -32603, message: 'Internal error' });
    const afterMoreReads = (reads = store.reads) =>
      eventually(() => expect(store.reads).toBeGreaterThan(reads + 1));
    await afterMoreReads();
    expect(server.errors).toHaveLength(1);
    store.notes.set('a', 'one');
    await afterMoreReads();
    store.notes.set('a', 'two');
    expect((await stream.nth(2)).params.cursor.split('.')[2]).toBe('1');

    store.set('a', new ResourceError('No such column', { code: -32602 }));
    await expect(client.poll(A)).rejects.toMatchObject({ code: -32602 });
    await expect(client.poll(A, stream.first.params.cursor)).rejects.toMatchObject({
      code: -32603,
    });
  });

  test('merges the changes that come while its client does not read', async () => {
    const server = serverWith(NEVER);
    const store = addNotes(server);
    const sent = [];
    const channel = { send: (json) => !sent.push(JSON.parse(json).method), close() {} };
    const link = server.endpoint.connect(channel, {});
    const params = { ...named(A), _meta };
    link.receive(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'events/stream', params }));
    await eventually(() => expect(sent).toHaveLength(1));
    for (const text of ['one', 'two', 'three']) {
      store.set('a', text);
      await rawClient(server).request('events/list');
    }
    expect(store.reads).toBe(1);
    link.resume();
    await eventually(() => expect(sent).toHaveLength(2));
    expect(store.reads).toBe(2);
  });
});

describe('the end of a subscription', () => {
  test.each(['allowInstance', 'allowSubscription'])('comes when %s denies', async (rule) => {
    let isAllowed = true;
    const server = serverWith(OFTEN);
    const store = addNotes(server, { [rule]: () => isAllowed }, new Map([['a', 'one']]));
    const client = rawClient(server);
    const stream = await client.stream(A);
    isAllowed = false;
    store.set('a', 'two');
    await stream.nth(2);
    expect(stream.kinds()).toEqual(['active', 'terminated', 'answer']);
    expect(stream.all()[1].params.error).toMatchObject(FORBIDDEN);
    await expect(client.poll(A, stream.first.params.cursor)).rejects.toMatchObject(FORBIDDEN);
    expect(server.status().subscriptions).toBe(0);
  });

  test("comes when the module's own rule denies", async () => {
    let isAllowed = true;
    const server = new ResourceServer({ name: 's', version: '1' });
    addNotes(server.mount(events(OFTEN), { allow: () => isAllowed }));
    const stream = await rawClient(server).stream(A);
    isAllowed = false;
    expect((await stream.nth(1)).params.error).toMatchObject(FORBIDDEN);
  });

  test('comes when events are unmounted', async () => {
    const module = events(OFTEN);
    const server = new ResourceServer({ name: 's', version: '1' }).mount(module);
    addNotes(server);
    const stream = await rawClient(server).stream(A);
    await server.unmount(module);
    expect((await stream.nth(1)).params.error).toMatchObject({
      code: -32023,
      data: { kind: 'event' },
    });
  });

  test('is not taken for a resource that has gone, when it comes within a look', async () => {
    let asked = 0;
    const server = serverWith();
    addNotes(server, { allowInstance: () => ++asked === 1 }, new Map([['a', 'one']]));
    await expect(rawClient(server).poll(A)).rejects.toMatchObject(FORBIDDEN);
  });

  test('does not come from a denial that is over before the next look, and no change is lost', async () => {
    let isAllowed = true;
    const server = serverWith(OFTEN);
    const store = addNotes(server, { allowInstance: () => isAllowed });
    const stream = await rawClient(server).stream(A);
    isAllowed = false;
    store.set('a', 'one');
    isAllowed = true;
    await stream.nth(1);
    expect(stream.kinds()).toEqual(['active', 'event']);
  });

  test('comes with disconnect, and the official client gives up', async () => {
    const server = serverWith(NEVER);
    addNotes(server);
    const next = await follow((await connect(server)).extension, A, 'push');
    await server.disconnect({ subject: 'ana' });
    await expect(next()).rejects.toMatchObject({ kind: 'forbidden' });
  });

  test('follows the token as it was last confirmed', async () => {
    const server = serverWith(OFTEN, { timeouts: { reauthenticateMs: 5 } });
    addNotes(server, { allowInstance: ({ auth }) => auth.scopes.includes('notes') });
    let { auth } = as('ana', { scopes: ['notes'] });
    const stream = await rawClient(server, { auth, reauthenticate: async () => auth }).stream(A);
    auth = as('ana').auth;
    await stream.nth(2);
    expect(stream.kinds()).toEqual(['active', 'terminated', 'answer']);
  });

  test('is no termination when the token expires or the server closes', async () => {
    const server = serverWith(NEVER);
    addNotes(server);
    const expiring = await rawClient(server, as('bo', { expiresAt: Date.now() + 300 })).stream(A);
    const lasting = await rawClient(server).stream(A);
    await expiring.nth(1);
    await server.close();
    for (const stream of [expiring, lasting])
      expect((await stream.nth(1)).result).toMatchObject({ resultType: 'complete' });
  });
});

describe('looks', () => {
  test('are shared only by like callers on one connection', async () => {
    const server = serverWith(NEVER);
    const texts = { a: 'one', b: 'one' };
    const readers = [];
    const read = (_, { auth }) => readers.push(auth.team) && texts[auth.team];
    const store = addNotes(server, { read });
    const [b, a, elsewhere] = [...'baa'].map((team) => rawClient(server, as('ana', { team })));
    const clients = [b, a, a, a, elsewhere];
    const [other, ...streams] = await Promise.all(clients.map((client) => client.stream(A)));
    readers.length = 0;
    texts.a = 'two';
    store.set('a', 'changed');
    await Promise.all(streams.map((stream) => stream.nth(1)));
    expect(readers.sort()).toEqual(['a', 'a', 'b']);
    expect(other.kinds()).toEqual(['active']);
  });

  test('over HTTP are shared only by the tokens of one team', async () => {
    const authenticate = (team) => ({ subject: 'ana', scopes: [], team });
    const server = serverWith(NEVER, { authenticate });
    const readers = [];
    const store = addNotes(server, { read: (_, { auth }) => String(readers.push(auth.team)) });
    const nexts = [];
    for (const token of 'aab')
      nexts.push(await follow((await connect(server, { token })).extension, A, 'push'));
    store.set('a', 'changed');
    await Promise.all(nexts.map((next) => next()));
    expect(readers.slice(3).sort()).toEqual(['a', 'b']);
  });

  test('go on for the others when the caller who reads leaves', async () => {
    const server = serverWith(NEVER);
    let reads = 0;
    const read = () => (++reads === 3 ? gate().opened : `read ${Math.max(reads, 2)}`);
    const store = addNotes(server, { read });
    const client = rawClient(server);
    const [leaving, staying] = [await client.stream(A), await client.stream(A)];
    store.set('a', '');
    await eventually(() => expect(reads).toBe(3));
    await leaving.cancel();
    expect((await staying.nth(1)).method).toBe('notifications/events/event');
  });

  test("are bounded for a subject, and do not hold up another's", async () => {
    const server = serverWith();
    const slow = gate();
    let running = 0;
    addNotes(server, { read: ({ id }) => (id === 'a' ? 'quick' : ++running && slow.opened) });
    const client = rawClient(server);
    const polls = Array.from({ length: 40 }, (_, id) => client.poll(`note://${id}`));
    await eventually(() => expect(running).toBe(16));
    await rawClient(server, as('bo')).poll(A);
    expect(running).toBe(16);
    slow.open('slow');
    expect(await Promise.all(polls)).toHaveLength(40);
  });

  test('wait for the memory that they reserve', async () => {
    const server = serverWith({}, { limits: { answerBytes: 1_000_000 } });
    let [running, most] = [0, 0];
    const read = async (_, { reserve }) => {
      await reserve(600_000);
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      return String(running--);
    };
    addNotes(server, { read });
    await Promise.all([...'abcd'].map((subject) => rawClient(server, as(subject)).poll(A)));
    expect(most).toBe(1);
  });
});
