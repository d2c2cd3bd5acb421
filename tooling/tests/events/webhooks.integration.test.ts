import { memoryBackplane } from '@mcp-resources/server/backplane';
import {
  generateWebhookSecret,
  verifyWebhookRequest,
} from '@modelcontextprotocol/client/ext/events';
import { describe, expect, test } from 'vitest';
import { eventually, gate } from '../behaviour/waiting.fixture.ts';
import {
  addNotes,
  connect,
  follow,
  NEVER,
  named,
  OFTEN,
  rawClient,
  serverWith,
} from './harness.fixture.ts';
import { startReceiver, TO_LOOPBACK } from './receiver.fixture.ts';

const A = 'note://a';
const SECRET = generateWebhookSecret();
const as = (subject, more = {}) => ({ auth: { subject, scopes: [], ...more } });
const status =
  (code, headers = {}) =>
  () =>
    new Response(null, { status: code, headers });

async function setUp({ webhooks, events = NEVER, options, definition, notes, receiver } = {}) {
  receiver ??= await startReceiver();
  const server = serverWith({ ...events, webhooks: { ...TO_LOOPBACK, ...webhooks } }, options);
  const store = addNotes(server, definition, notes);
  const call =
    (method) =>
    (given = {}) => {
      const { uri = A, url = receiver.url, secret = SECRET, caller, ...rest } = given;
      const client = rawClient(server, caller);
      const params = { ...named(uri), delivery: { mode: 'webhook', url, secret }, ...rest };
      return client.request(method, params).finally(client.close);
    };
  const delivered = async (count) => {
    await eventually(() => expect(receiver.bodies).toHaveLength(count));
    return receiver.posts.at(-1);
  };
  const [subscribe, unsubscribe] = ['events/subscribe', 'events/unsubscribe'].map(call);
  return { server, store, receiver, subscribe, unsubscribe, delivered };
}

async function isSignedWith(secret, { headers, raw }) {
  const request = new Request('https://hooks.test', { method: 'POST', headers, body: raw });
  const secrets = { forSubscription: () => [secret], pending: () => [] };
  return (await verifyWebhookRequest(request, secrets)).kind !== 'rejected';
}

test('a client that has left is told, with signed deliveries, until it unsubscribes', async () => {
  const { server, store, receiver, subscribe, unsubscribe, delivered } = await setUp();
  const { id, refreshBefore } = await subscribe({ ttlMs: null });
  expect(Date.parse(refreshBefore) - Date.now()).toBeLessThanOrEqual(600_000);
  expect(receiver.posts[0].headers['webhook-id']).toMatch(/^msg_verification_\w+$/);
  store.set('a', 'one');
  const post = await delivered(1);
  expect(post.headers).toMatchObject({
    'x-mcp-subscription-id': id,
    'content-type': 'application/json',
  });
  expect(await isSignedWith(SECRET, post)).toBe(true);

  const secret = generateWebhookSecret();
  expect(await subscribe({ secret, cursor: post.body.cursor })).toMatchObject({
    id,
    cursor: post.body.cursor,
  });
  store.set('a', 'two');
  const rotated = await delivered(2);
  expect([await isSignedWith(SECRET, rotated), await isSignedWith(secret, rotated)]).toEqual([
    true,
    true,
  ]);

  const notFound = { code: -32023, data: { kind: 'subscription' } };
  await expect(unsubscribe({ caller: as('bo') })).rejects.toMatchObject(notFound);
  await unsubscribe();
  await expect(unsubscribe()).rejects.toMatchObject(notFound);
  expect([server.status().subscriptions, receiver.posts.length, server.errors]).toEqual([0, 3, []]);
});

test('a change that is undone while an event is on its way gives one more', async () => {
  const { store, receiver, subscribe, delivered } = await setUp();
  await subscribe();
  const answer = gate();
  receiver.handle = () => answer.opened.then(status(204));
  store.set('a', 'one');
  const first = await delivered(1);
  for (const text of ['two', 'one']) {
    const { reads } = store;
    store.set('a', text);
    await eventually(() => expect(store.reads).toBeGreaterThan(reads));
  }
  answer.open();
  expect((await delivered(2)).body.eventId).not.toBe(first.body.eventId);
});

test.each([
  [{ caller: {} }, -32024],
  [{ uri: 'other://a' }, -32024],
  [{ url: 'http://hooks.test/' }, -32602],
  [{ url: 'https://user:password@hooks.test/' }, -32602],
  [{ url: 'hooks' }, -32602],
  [{ secret: SECRET.slice(6) }, -32602],
  [{ secret: `whsec_${'A'.repeat(32)}AB==` }, -32602],
  [{ secret: `whsec_${Buffer.alloc(23).toString('base64')}` }, -32602],
  [{ secret: `whsec_${Buffer.alloc(65).toString('base64')}` }, -32602],
])('%j is refused with %i, before any connection', async (given, code) => {
  const { subscribe, receiver } = await setUp();
  await expect(subscribe(given)).rejects.toMatchObject({ code });
  expect(receiver.connections).toBe(0);
});

test.each([24, 25, 26, 64])('a secret of %i bytes signs', async (size) => {
  const { subscribe, receiver } = await setUp();
  const secret = `whsec_${Buffer.alloc(size, 251).toString('base64')}`;
  await subscribe({ secret });
  expect(await isSignedWith(secret, receiver.posts[0])).toBe(true);
});

describe('the endpoint', () => {
  const failed = (reason) => ({ code: -32027, data: { reason } });

  test('is verified once for each subject', async () => {
    const { subscribe, receiver } = await setUp();
    await Promise.all([subscribe(), subscribe({ uri: 'note://b' })]);
    await subscribe({ uri: 'note://c' });
    expect(receiver.posts).toHaveLength(1);
    await subscribe({ caller: as('bo') });
    expect(receiver.posts).toHaveLength(2);
  });

  test.each([
    ['another challenge', () => Response.json({ challenge: 'x'.repeat(32) })],
    ['no JSON', () => new Response('ok')],
    ['an error', status(500)],
    ['a redirect', status(307, { location: '/elsewhere' })],
  ])('that answers with %s gets nothing more', async (_, handle) => {
    const { server, subscribe, receiver } = await setUp();
    receiver.handle = handle;
    await expect(subscribe()).rejects.toMatchObject(failed('challenge_failed'));
    expect([receiver.posts.length, server.status().subscriptions]).toEqual([1, 0]);
  });

  test('is not flooded with challenges', async () => {
    const { subscribe, receiver } = await setUp();
    receiver.handle = status(404);
    const tries = Array.from({ length: 25 }, (_, n) => subscribe({ url: `${receiver.url}/${n}` }));
    const limit = { code: -32025, data: { limit: 'verification' } };
    expect((await Promise.allSettled(tries)).at(-1).reason).toMatchObject(limit);
    expect(receiver.posts).toHaveLength(20);
  });

  test('needs a certificate that is trusted', async () => {
    const { subscribe } = await setUp({ webhooks: { ca: undefined } });
    await expect(subscribe()).rejects.toMatchObject(failed('tls_error'));
  });

  test('is not reached on loopback by default, by name or by address', async () => {
    const { subscribe, receiver } = await setUp({ webhooks: { allowAddress: undefined } });
    for (const host of ['hooks.test', '127.0.0.1', '0x7f.1', '[::ffff:127.0.0.1]']) {
      const url = receiver.url.replace('hooks.test', host);
      await expect(subscribe({ url })).rejects.toMatchObject(failed('connection_refused'));
    }
    expect(receiver.connections).toBe(0);
  });

  test('has its address checked at each delivery', async () => {
    let isAdmitted = true;
    const { store, subscribe, receiver } = await setUp({
      webhooks: { allowAddress: () => isAdmitted },
    });
    await subscribe();
    isAdmitted = false;
    store.set('a', 'one');
    const lastError = async () => (await subscribe()).deliveryStatus.lastError;
    await eventually(async () => expect(await lastError()).toBe('connection_refused'));
    expect(receiver.connections).toBe(1);
  });
});

describe('a delivery that fails', () => {
  test('is tried five times under one id, and again after a refresh', async () => {
    const { store, subscribe, receiver, delivered } = await setUp();
    const { cursor } = await subscribe();
    receiver.handle = status(503);
    store.set('a', 'one');
    await delivered(5);
    await eventually(async () => {
      const deliveryStatus = { active: false, lastError: 'http_5xx' };
      expect(await subscribe({ cursor })).toMatchObject({ deliveryStatus });
    });
    receiver.handle = status(204);
    const taken = receiver.bodies[0].cursor;
    await eventually(async () => expect((await subscribe({ cursor })).cursor).toBe(taken));
    expect(new Set(receiver.posts.slice(1).map(({ headers }) => headers['webhook-id'])).size).toBe(
      1,
    );
  });

  test('is tried again at the next change', async () => {
    const { store, subscribe, receiver, delivered } = await setUp();
    await subscribe();
    receiver.handle = status(503);
    store.set('a', 'one');
    const { body } = await delivered(5);
    receiver.handle = status(204);
    let changes = 0;
    await eventually(() => {
      store.set('a', `change ${++changes}`);
      expect(receiver.bodies.at(-1).eventId).not.toBe(body.eventId);
    });
  });

  test('is made up for after a restart, even if the change is undone by then', async () => {
    const before = await setUp();
    const { receiver } = before;
    const { handle } = receiver;
    await before.subscribe();
    // The client has the event, but the server does not know it.
    receiver.handle = status(503);
    before.store.set('a', 'one');
    await before.delivered(5);
    const { cursor } = await before.subscribe();
    await before.server.close();
    receiver.handle = handle;
    await (await setUp({ receiver })).subscribe({ cursor });
    const ids = () => new Set(receiver.bodies.map(({ eventId }) => eventId));
    await eventually(() => expect(ids().size).toBe(2));
  });

  test.each([410, 413])('with %i is not tried again', async (code) => {
    const { store, subscribe, receiver, delivered } = await setUp();
    await subscribe();
    receiver.handle = status(code);
    store.set('a', 'one');
    const first = await delivered(1);
    store.set('a', 'two');
    expect((await delivered(2)).body.eventId).not.toBe(first.body.eventId);
  });
});

describe('a subscription', () => {
  const termination = { type: 'terminated', error: { code: -32024 } };

  test('lapses with its grant, which does not outlast the token', async () => {
    const { server, subscribe, receiver } = await setUp();
    const expiresAt = Date.now() + 800;
    const { refreshBefore } = await subscribe({ caller: as('bo', { expiresAt }) });
    expect(Date.parse(refreshBefore)).toBeLessThanOrEqual(expiresAt);
    await subscribe({ ttlMs: 1 });
    await eventually(() => expect(server.status().subscriptions).toBe(0));
    expect(receiver.bodies).toEqual([]);
  });

  test('is one of only so many for its subject', async () => {
    const { subscribe } = await setUp({ webhooks: { perSubject: 2 } });
    const tries = await Promise.allSettled(
      [...'abc'].map((id) => subscribe({ uri: `note://${id}` })),
    );
    const data = { limit: 'subscriptions', max: 2 };
    expect(tries.flatMap(({ reason }) => reason ?? [])).toMatchObject([{ code: -32025, data }]);
    await subscribe();
    await subscribe({ caller: as('bo') });
  });

  test('may try its refresh again when the memory is full', async () => {
    const { subscribe } = await setUp({ options: { limits: { subscriptionBytes: 12_000 } } });
    await subscribe();
    await expect(subscribe({ uri: 'note://b' })).rejects.toMatchObject({ code: -32025 });
    await expect(subscribe()).rejects.toMatchObject({ code: -31001 });
  });

  test('is terminated when a rule denies', async () => {
    let isAllowed = true;
    const definition = { allowInstance: () => isAllowed };
    const { store, subscribe, delivered } = await setUp({ events: OFTEN, definition });
    await subscribe();
    isAllowed = false;
    store.set('a', 'one');
    expect((await delivered(1)).body).toMatchObject(termination);
    await expect(subscribe()).rejects.toMatchObject({ code: -32024 });
  });

  test('is terminated when its token is revoked', async () => {
    let isValid = true;
    const authenticate = (subject) => isValid && { subject, scopes: [] };
    const { server, receiver } = await setUp({
      options: { authenticate, timeouts: { reauthenticateMs: 20 } },
    });
    const { extension } = await connect(server, { webhook: { url: receiver.url } });
    receiver.handle = extension.createWebhookHandler();
    const next = await follow(extension, A, 'webhook');
    isValid = false;
    await expect(next()).rejects.toMatchObject({ kind: 'forbidden' });
  });

  test('loses no change to the events that were sent while it moved', async () => {
    const options = { backplane: memoryBackplane() };
    const shared = { options, notes: new Map(), receiver: await startReceiver() };
    const [first, second] = [await setUp(shared), await setUp(shared)];
    const { handle } = shared.receiver;
    const { cursor } = await first.subscribe();
    shared.receiver.handle = async (request) => {
      shared.receiver.handle = handle;
      first.store.set('a', 'one');
      await first.delivered(1);
      first.store.set('a', undefined);
      await first.delivered(2);
      return handle(request);
    };
    await second.subscribe({ cursor });
    second.store.set('a', 'one');
    const ids = () => new Set(shared.receiver.bodies.map(({ eventId }) => eventId));
    await eventually(() => expect(ids().size).toBeGreaterThan(2));
  });

  test('moves to the replica that took its refresh, and any replica can end it', async () => {
    const shared = { options: { backplane: memoryBackplane() }, receiver: await startReceiver() };
    const [first, second] = [await setUp(shared), await setUp(shared)];
    const held = () => [first, second].map(({ server }) => server.status().subscriptions);
    const { id, cursor } = await first.subscribe();
    expect((await second.subscribe({ cursor })).id).toBe(id);
    await eventually(() => expect(held()).toEqual([0, 1]));
    await first.unsubscribe();
    await eventually(() => expect(held()).toEqual([0, 0]));
    await first.unsubscribe();

    await Promise.all([first.subscribe(), second.subscribe()]);
    await eventually(() => expect(held().sort()).toEqual([0, 1]));
    await (held()[0] ? second : first).server.disconnect({ subject: 'ana' });
    expect((await first.delivered(1)).body).toMatchObject(termination);
    expect(held()).toEqual([0, 0]);
  });
});
