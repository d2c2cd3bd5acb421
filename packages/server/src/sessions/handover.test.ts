import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { memoryBackplane } from '../backplane/memory-backplane.ts';
import { ResourceServer } from '../resource-server.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Three replicas, and a legacy session that began on the first and has no stream yet. */
async function setUp(before = (_replicas) => {}) {
  const backplane = memoryBackplane();
  const errors = [];
  const onError = (error) => errors.push(error);
  const replicas = [0, 1, 2].map(() =>
    new ResourceServer({ name: 'replica', version: '1', backplane, onError }).resource(
      'item://{id}',
      { name: 'Item', read: () => 'item' },
    ),
  );
  onTestFinished(async () => void (await Promise.all(replicas.map((server) => server.close()))));
  await before(replicas);
  await vi.advanceTimersByTimeAsync(1000);

  const heard = [];
  const channel = (done) => ({
    send: (json) => heard.push(JSON.parse(json).params?.uri ?? 'list') > 0,
    reply: (json) => done(JSON.parse(json)),
    open: done,
    close() {},
  });
  const request = (method, params) => ({ jsonrpc: '2.0', id: crypto.randomUUID(), method, params });
  const hello = request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'client', version: '1' },
  });
  const id = await new Promise<string>((resolve) => {
    replicas[0].endpoint.sessions.open(hello, channel(vi.fn()), {}, resolve);
  });

  return {
    replicas,
    backplane,
    errors,
    id,
    async subscribe({ endpoint }, uri, method = 'resources/subscribe') {
      const message = request(method, { uri });
      const answer = new Promise((done) =>
        endpoint.sessions.exchange(id, message, channel(done), {}),
      );
      expect(await answer).toHaveProperty('result');
    },
    stream: ({ endpoint }) =>
      new Promise((done) => endpoint.sessions.stream(id, channel(done), {})),
    async heardInTheEnd() {
      await vi.advanceTimersByTimeAsync(5000);
      return heard;
    },
  };
}

test.each([0, 1, 2])(
  'a first stream on replica %i tells of what changed, and of all that it takes over',
  async (index) => {
    const { replicas, subscribe, stream, heardInTheEnd } = await setUp();
    for (const [i, replica] of replicas.entries()) {
      await subscribe(replica, `item://still${i}`);
      await subscribe(replica, `item://changed${i}`);
      await replicas[0].notifyUpdated(`item://changed${i}`);
    }
    await stream(replicas[index]);
    const takenOver = [0, 1, 2].filter((i) => i !== index).map((i) => `item://still${i}`);
    expect((await heardInTheEnd()).sort()).toEqual([
      'item://changed0',
      'item://changed1',
      'item://changed2',
      ...takenOver,
    ]);
  },
);

test('a subscribe that races with the stream is not lost', async () => {
  for (let lead = -40; lead <= 40; lead++) {
    const { replicas, subscribe, stream, heardInTheEnd } = await setUp();
    const after = async (steps, action) => {
      for (let step = 0; step < steps; step++) await Promise.resolve();
      await action();
    };
    await Promise.all([
      after(lead, () => stream(replicas[2])),
      after(-lead, () => subscribe(replicas[1], 'item://1')),
    ]);
    expect((await heardInTheEnd()).splice(0).length).toBeLessThan(2);
    await replicas[0].notifyUpdated('item://1');
    expect(await heardInTheEnd()).toEqual(['item://1']);
  }
});

test('a subscription of a replica that has gone is told of', async () => {
  const { replicas, subscribe, stream, heardInTheEnd } = await setUp();
  await subscribe(replicas[1], 'item://1');
  await replicas[1].close();
  await stream(replicas[2]);
  expect(await heardInTheEnd()).toEqual(['item://1']);
});

test.each([1, 2])(
  'subscribing again does not hide a change from a stream on replica %i',
  async (index) => {
    const { replicas, subscribe, stream, heardInTheEnd } = await setUp();
    await subscribe(replicas[0], 'item://1');
    await replicas[0].notifyUpdated('item://1');
    await vi.advanceTimersByTimeAsync(1);
    await replicas[0].notifyListChanged();
    await subscribe(replicas[1], 'item://1');
    await stream(replicas[index]);
    expect((await heardInTheEnd()).sort()).toEqual(['item://1', 'list']);
  },
);

test('the notes of a handover in format 1 are read', async () => {
  const { replicas, backplane, errors, id, stream } = await setUp();
  const relay = (note) => backplane.relay(JSON.stringify({ format: 1, type: 'session', id, note }));
  await stream(replicas[0]);
  await relay({ kind: 'subscribe', ticket: 'a', uri: 'item://1', isNew: true });
  await relay({ kind: 'unchanged', ticket: 'b', uris: ['item://1'] });
  await vi.advanceTimersByTimeAsync(1);
  expect(replicas[0].status().subscriptions).toBe(1);
  await relay({ kind: 'streaming', ticket: 'c' });
  await vi.advanceTimersByTimeAsync(1);
  expect([replicas[0].status().subscriptions, errors]).toEqual([0, []]);
});

test('a note of an unknown kind is reported', async () => {
  const { backplane, errors, id, heardInTheEnd } = await setUp();
  await backplane.relay(
    JSON.stringify({ format: 1, type: 'session', id, note: { kind: 'other' } }),
  );
  expect(await heardInTheEnd()).toEqual([]);
  expect(errors).toMatchObject([{ message: expect.stringContaining('unknown kind') }]);
});

test.each([0, 1, 2])(
  'a respelt subscription is stored as it was sent, and ends under any spelling on replica %i',
  async (index) => {
    const { replicas, backplane, id, subscribe, stream, heardInTheEnd } = await setUp();
    await subscribe(replicas[0], 'item://a/');
    await stream(replicas[2]);
    (await heardInTheEnd()).length = 0;
    await replicas[1].notifyUpdated('item://a');
    expect(await heardInTheEnd()).toEqual(['item://a/']);

    await subscribe(replicas[index], 'item://a', 'resources/unsubscribe');
    await replicas[1].notifyUpdated('item://a');
    expect(await heardInTheEnd()).toEqual(['item://a/']);
    expect(await backplane.sessions.subscriptions(id)).toEqual([]);
  },
);

test('a respelt subscription that no replica holds ends under another spelling', async () => {
  const { replicas, backplane, id, subscribe } = await setUp();
  await subscribe(replicas[0], 'item://a/');
  await subscribe(replicas[0], 'item://b');
  await replicas[0].close();
  await subscribe(replicas[1], 'item://a', 'resources/unsubscribe');
  expect(await backplane.sessions.subscriptions(id)).toEqual(['item://b']);
});

test('two spellings that were subscribed away from the stream end together', async () => {
  const { replicas, backplane, id, subscribe, stream } = await setUp();
  await stream(replicas[0]);
  for (const uri of ['item://a/', 'item://a']) await subscribe(replicas[1], uri);
  await subscribe(replicas[0], 'item://a/', 'resources/unsubscribe');
  expect(await backplane.sessions.subscriptions(id)).toEqual([]);
});

test("a new stream does not show whether another tenant's list has changed lately", async () => {
  const change = ([first]) => first.forTenant('acme').notifyListChanged();
  const heard = [];
  for (const hasChanged of [false, true]) {
    const { replicas, stream, heardInTheEnd } = await setUp(change);
    await vi.advanceTimersByTimeAsync(10);
    if (hasChanged) await change(replicas);
    await stream(replicas[1]);
    heard.push(await heardInTheEnd());
  }
  expect(heard).toEqual([['list'], ['list']]);
});
