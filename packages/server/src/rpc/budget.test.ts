import { setImmediate as settled } from 'node:timers/promises';
import { MetaKey } from '@mcp-resources/protocol/constants';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ResourceError } from '../index.ts';
import { modern, modernMeta, serve } from '../server.fixture.ts';

const KB = 1024;
const limits = { answerBytes: 1000 * KB, clientAnswerBytes: 500 * KB };

/** A client on the seam, whose channel takes nothing while it is stalled. */
function client(server, revision?: string, extras = {}) {
  const received = [];
  let isStalled = false;
  let lastId = 0;
  const channel = { send: (json) => received.push(JSON.parse(json)) && !isStalled, close() {} };
  const link = server.endpoint.connect({ ...channel, ...extras });
  const send = (message) => link.receive(JSON.stringify(message));
  const message = (method, params) => ({
    jsonrpc: '2.0',
    id: ++lastId,
    method,
    params: revision ? params : { ...params, _meta: modernMeta },
  });
  if (revision) {
    const clientInfo = { name: 'a', version: '1' };
    send(
      message('initialize', { protocolVersion: revision, capabilities: { roots: {} }, clientInfo }),
    );
    received.length = 0;
  }
  return {
    received,
    link,
    send,
    message,
    read(...uris: string[]) {
      for (const uri of uris) send(message('resources/read', { uri }));
      return lastId;
    },
    cancel: (requestId) =>
      send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }),
    stall(stalled = true) {
      isStalled = stalled;
      if (!stalled) link.resume();
    },
  };
}

/** `sized://200/a` says that it has 200 KB before it loads them, and `plain://200/a` does not. */
function serveSizes(options = {}) {
  const { server } = serve({ limits, ...options });
  const loaded = [];
  const load = async ({ kb, name }) => {
    loaded.push(name);
    return 'x'.repeat(kb * KB);
  };
  server.use(async (_, next) => next());
  server.resource('plain://{kb}/{name}', { name: 'Plain', read: load });
  server.resource('sized://{kb}/{name}', {
    name: 'Sized',
    async read(params, { reserve }) {
      await reserve(params.kb * KB);
      return load(params);
    },
  });
  return { server, loaded };
}

function useFakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
}

const times = (count: number, uri: string) => Array.from({ length: count }, () => uri);

test('reads that reserve wait for a stalled reader, who then gets them all', async () => {
  const { server, loaded } = serveSizes();
  const stalled = client(server);
  stalled.stall();
  stalled.read(...times(200, 'sized://200/a'));
  await settled();
  expect(loaded).toEqual(['a', 'a']);

  stalled.stall(false);
  await settled();
  expect(stalled.received.filter(({ result }) => result)).toHaveLength(200);
  expect(server.status().requestsInFlight).toBe(0);
});

describe.each([
  ['resources/read', { uri: 'x://a' }],
  ['tools/call', { name: 'a' }],
  ['prompts/get', { name: 'a' }],
])('%s', (method, params) => {
  /** Each request runs until `finish` gives it an answer of so many KB. */
  function serveWaiting(reserved?: number) {
    const { server } = serve({ limits: { ...limits, unsentBytes: 2000 * KB } });
    const running = [];
    const load = async (_, { reserve }) => {
      if (reserved) await reserve(reserved * KB);
      return new Promise((resolve) => running.push(resolve));
    };
    server.resource('x://a', { name: 'A', read: load });
    const reader = client(server.tool('a', { call: load }).prompt('a', { get: load }));
    const ask = (count) => {
      for (let asked = 0; asked < count; asked++) reader.send(reader.message(method, params));
      return settled();
    };
    const finish = (kb) => {
      for (const resolve of running.splice(0)) resolve('x'.repeat(kb * KB));
      return settled();
    };
    return { reader, running, ask, finish };
  }

  test('starts at once, whatever it gave before', async () => {
    const { running, ask, finish } = serveWaiting();
    await ask(1);
    await finish(900);
    await ask(500);
    expect(running).toHaveLength(500);
  });

  test('can reserve, and holds that while it loads for a cancelled request', async () => {
    const { reader, running, ask, finish } = serveWaiting(200);
    await ask(50);
    for (let id = 1; id < 50; id++) reader.cancel(id);
    await settled();
    expect(running).toHaveLength(2);
    await finish(200);
    expect(running).toHaveLength(1);
  });

  test('has its answer dropped past limits.unsentBytes', async () => {
    const { reader, ask, finish } = serveWaiting();
    reader.stall();
    await ask(5);
    await finish(400);
    const refusal = {
      code: -31001,
      message: expect.stringMatching(
        method === 'tools/call' ? /^The tool ran, .*unsentBytes/ : /^The answer .*unsentBytes/,
      ),
    };
    const errors = reader.received.map(({ error }) => error);
    expect(errors).toEqual([undefined, undefined, undefined, refusal, refusal]);
  });
});

test('limits.unsentBytes spares an answer that is small, reserved or alone, and other clients', async () => {
  const { server } = serveSizes({ limits: { unsentBytes: 1000 * KB } });
  const [greedy, other] = [client(server), client(server)];
  const outcomes = async (reader, ...uris) => {
    reader.stall();
    for (const uri of uris) await settled(reader.read(uri));
    return reader.received.splice(0).map(({ error }) => error?.code ?? 'ok');
  };
  const afterHuge = ['plain://5000/a', 'plain://60/a', 'plain://70/a', 'reserves://a'];
  server.resource('reserves://a', {
    name: 'A',
    read: (_, { reserve }) => Promise.resolve(reserve(80 * KB)).then(() => 'x'.repeat(70 * KB)),
  });
  expect(await outcomes(greedy, ...afterHuge)).toEqual(['ok', 'ok', -31001, 'ok']);
  greedy.stall(false);
  expect(await outcomes(greedy, 'plain://700/a', 'plain://200/a')).toEqual(['ok', -31001]);
  expect(await outcomes(other, 'plain://200/a')).toEqual(['ok']);
});

test("a slow reader is dropped after 30 seconds if it has cost another client's answer", async () => {
  useFakeTimers();
  const { server } = serveSizes({ limits: { unsentBytes: 1000 * KB } });
  const cutOff = vi.fn(() => slow.link.abort());
  const slow = client(server, undefined, { cutOff });
  slow.stall();
  slow.read('plain://900/a', 'plain://900/a');
  await vi.advanceTimersByTimeAsync(60_000);
  expect(cutOff).not.toHaveBeenCalled();
  const other = client(server);
  for (let reads = 0; reads < 2; reads++) {
    other.read('plain://900/a');
    await vi.advanceTimersByTimeAsync(1000);
  }
  expect(other.received.map(({ error }) => error?.code)).toEqual([-31001, undefined]);
});

test("small reads, and other clients' large ones, pass a stalled client's", async () => {
  const { server, loaded } = serveSizes();
  const [stalled, other] = [client(server), client(server)];
  stalled.stall();
  stalled.read(...times(20, 'sized://200/large'), ...times(50, 'sized://10/small'));
  other.read('sized://400/other');
  await settled();
  expect(loaded.filter((name) => name === 'small')).toHaveLength(50);
  expect(loaded.filter((name) => name !== 'small').sort()).toEqual(['large', 'large', 'other']);
});

test('past the budget of the process, clients take turns', async () => {
  const { server, loaded } = serveSizes({ limits: { answerBytes: 100 * KB } });
  const [holder, ...readers] = [client(server), client(server), client(server)];
  holder.stall();
  holder.read('sized://100/holder');
  await settled();
  readers[0].read(...times(4, 'sized://100/a'));
  readers[1].read(...times(2, 'sized://100/b'));
  await settled();
  expect(loaded).toEqual(['holder']);
  holder.link.abort();
  await settled();
  expect(loaded.slice(1).join('')).toBe('ababaa');
});

test('half of the budget is kept for clients that hold nothing', async () => {
  const { server, loaded } = serveSizes();
  for (const slow of [client(server), client(server)]) {
    slow.stall();
    slow.read(...times(20, 'sized://100/slow'));
  }
  await settled();
  client(server).read(...times(3, 'sized://300/other'));
  await settled();
  expect(loaded.filter((name) => name === 'other')).toHaveLength(3);
});

test('a slow reader is dropped after 30 seconds, but only for a client that waits for its room', async () => {
  useFakeTimers();
  const { server, loaded } = serveSizes();
  const dropped = [];
  const holdRoom = (name) => {
    const cutOff = () => dropped.push(name) && slow.link.abort();
    const slow = client(server, undefined, { cutOff });
    slow.stall();
    slow.read(...times(2, `sized://450/${name}`));
  };
  holdRoom('a');
  holdRoom('b');
  await vi.advanceTimersByTimeAsync(29_000);
  client(server).read('sized://450/early');
  await vi.advanceTimersByTimeAsync(999);
  expect([loaded, dropped]).toEqual([['a', 'b'], []]);
  await vi.advanceTimersByTimeAsync(1);
  expect([loaded, dropped]).toEqual([['a', 'b', 'early'], ['a']]);

  holdRoom('c');
  await vi.advanceTimersByTimeAsync(600_000);
  expect(dropped).toEqual(['a']);
  client(server).read('sized://450/late');
  await vi.advanceTimersByTimeAsync(1000);
  expect([loaded.at(-1), dropped.length]).toEqual(['late', 2]);
});

test('a read that is cancelled while it waits loads nothing', async () => {
  const { server, loaded } = serveSizes();
  const reader = client(server);
  reader.stall();
  const last = reader.read('sized://500/a', 'sized://500/b', 'sized://500/cancelled');
  await settled();
  reader.cancel(last);
  reader.stall(false);
  await settled();
  expect(loaded).toEqual(['a', 'b']);
});

test('a read that is cancelled before it reserves loads nothing', async () => {
  const { server } = serve({ limits });
  let loads = 0;
  server.resource('x://large', {
    name: 'Large',
    async read(_, { reserve }) {
      await settled();
      await reserve(500 * KB);
      return String(++loads);
    },
  });
  await modern(server)('resources/read', { uri: 'x://large' });
  const reader = client(server);
  for (let reads = 0; reads < 50; reads++) reader.cancel(reader.read('x://large'));
  await settled();
  expect(loads).toBe(1);
});

test.each([
  ['text', 'x'.repeat(100 * KB)],
  ['objects', times(1500, {})],
])('reads padded with %s may wait only within limits.waitingBytes', async (_, padding) => {
  const { server } = serveSizes({ limits: { ...limits, waitingBytes: 250 * KB } });
  const reader = client(server);
  for (let round = 0; round < 2; round++) {
    reader.stall();
    for (let reads = 0; reads < 5; reads++)
      reader.send(reader.message('resources/read', { uri: 'sized://500/a', padding }));
    await settled();
    reader.stall(false);
    await settled();
    const refusals = reader.received.splice(0).flatMap(({ error }) => error?.message ?? []);
    expect(refusals).toEqual(times(2, expect.stringContaining('limits.waitingBytes')));
  }
});

test('an answer larger than the whole budget gets its turn, and a nested read never waits', async () => {
  const { server } = serveSizes();
  server.tool('both', {
    call: async (_, { embed }) => [await embed('sized://2000/a'), await embed('sized://2000/b')],
  });
  for (let calls = 0; calls < 2; calls++) {
    expect((await modern(server)('tools/call', { name: 'both' })).content).toHaveLength(2);
  }
});

test('a request that waits for the client holds no room', async () => {
  const { server, loaded } = serveSizes();
  server.resource('x://asks', {
    name: 'Asks',
    async read(_, { reserve, roots }) {
      await reserve(500 * KB);
      return `${(await roots()).roots.length} roots`;
    },
  });
  const reader = client(server, '2025-11-25');
  reader.read('x://asks', 'sized://500/a');
  const question = await vi.waitUntil(() => reader.received.find(({ method }) => method));
  expect(loaded).toEqual(['a']);
  reader.send({ jsonrpc: '2.0', id: question.id, result: { roots: [] } });
  await vi.waitFor(() => expect(JSON.stringify(reader.received.at(-1))).toContain('0 roots'));
});

test('a batch that outgrows the budget is refused, but for its small answers', async () => {
  const { server, loaded } = serveSizes();
  const reader = client(server, '2025-03-26');
  const batchOf = async (uris) => {
    reader.send(uris.map((uri) => reader.message('resources/read', { uri })));
    await settled();
    return reader.received.at(-1).map(({ error }) => error?.code ?? 'ok');
  };
  expect(await batchOf(['sized://1/a', ...times(99, 'sized://200/a')])).toEqual([
    'ok',
    ...times(99, -31001),
  ]);
  expect(loaded.length).toBeLessThan(10);
  for (let batches = 0; batches < 4; batches++)
    expect(await batchOf(times(2, 'sized://200/a'))).toEqual(['ok', 'ok']);
});

test('whatever clients do, no read is lost, and all room comes back', async () => {
  const who = fc.nat(2);
  const step = fc.oneof(
    fc.tuple(
      who,
      fc.constant('read'),
      fc.constantFrom('sized', 'plain'),
      fc.constantFrom(0, 30, 200, 600),
    ),
    fc.tuple(who, fc.constantFrom('stall', 'resume', 'cancel', 'wait')),
  );
  const play = async (steps) => {
    const { server, loaded } = serveSizes();
    const clients = [0, 1, 2].map(() => ({ ...client(server), owed: [] }));
    for (const [index, action, scheme, kb] of steps) {
      const one = clients[index];
      if (action === 'read') one.owed.push(one.read(`${scheme}://${kb}/a`));
      else if (action === 'cancel') one.cancel(one.owed.pop());
      else if (action === 'wait') await settled();
      else one.stall(action === 'stall');
    }
    for (const one of clients) one.stall(false);
    await settled();
    for (const { received, owed } of clients)
      expect(received.map(({ id }) => id)).toEqual(expect.arrayContaining(owed));

    for (const one of clients) one.stall();
    for (const one of clients) one.read('sized://500/last');
    await settled();
    expect(loaded.filter((name) => name === 'last')).toHaveLength(2);
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), play), {
    seed: 14,
    numRuns: 40,
  });
});

test('an answer over limits.responseSize is an error with both sizes, counted in bytes', async () => {
  const { server } = serve({ limits: { responseSize: 1500 } });
  server.resource('x://{letter}', { name: 'A', read: ({ letter }) => letter.repeat(1000) });
  expect(await modern(server)('resources/read', { uri: 'x://a' })).toHaveProperty('contents');
  const { message, data } = await modern(server)('resources/read', { uri: 'x://я' }).catch(
    (error) => error,
  );
  expect(data.size).toBeGreaterThan(2000);
  expect(message).toBe(`The answer has ${data.size} bytes, over limits.responseSize of 1500`);
});

test("an answer over the channel's limit is an error, and such a log message is dropped", async () => {
  const { server } = serve();
  server.tool('a', {
    call(_, { log }) {
      for (const data of ['я'.repeat(1000), 'short']) log('error', data);
      return 'я'.repeat(1000);
    },
  });
  const reader = client(server, '2025-11-25', { maxResponseSize: 1500 });
  reader.send(reader.message('tools/call', { name: 'a' }));
  await vi.waitFor(() =>
    expect(reader.received).toMatchObject([
      { params: { data: 'short' } },
      { error: { message: expect.stringContaining('too large'), data: { maxResponseSize: 1500 } } },
    ]),
  );
});

test('an error or a question over limits.responseSize is refused too', async () => {
  const { server } = serve({ limits: { responseSize: 1500 } });
  const message = 'x'.repeat(2000);
  const requestedSchema = { type: 'object', properties: {} };
  server.resource('x://fails', {
    name: 'A',
    read: () => Promise.reject(new ResourceError(message)),
  });
  server.resource('x://asks', {
    name: 'B',
    read: (_, { elicit }) => elicit('sure', { message, requestedSchema }),
  });
  const _meta = { ...modernMeta, [MetaKey.ClientCapabilities]: { elicitation: {} } };
  for (const uri of ['x://fails', 'x://asks']) {
    await expect(modern(server)('resources/read', { uri, _meta })).rejects.toMatchObject({
      data: { responseSize: 1500 },
    });
  }
});

test.each([
  ['resources/read', { uri: 'plain://200/a' }, 'busy'],
  ['tools/call', { name: 'a' }, undefined],
])(
  'a dropped answer to %s invites a retry only if that is safe',
  async (method, params, refusal) => {
    const { server } = serveSizes({ limits: { unsentBytes: 300 * KB } });
    const slow = client(server.tool('a', { call: () => 'x'.repeat(200 * KB) }));
    slow.stall();
    await settled(slow.read('plain://200/a'));
    const replied = await new Promise((resolve) => {
      const reply = (json, refusal) => resolve([JSON.parse(json).error.code, refusal]);
      server.endpoint.exchange(slow.message(method, params), { reply });
    });
    expect(replied).toEqual([-31001, refusal]);
  },
);

describe('while unsent answers are at their ceiling', () => {
  async function atCeiling(extras = {}) {
    const { server } = serveSizes({ limits: { unsentBytes: 300 * KB } });
    const reader = client(server, undefined, extras);
    reader.stall();
    await settled(reader.read('plain://200/a'));
    const errorOf = async (uri) => {
      await settled(reader.read(uri));
      return reader.received.at(-1).error;
    };
    return { server, errorOf };
  }

  test('a large error is dropped like any other answer', async () => {
    const { server, errorOf } = await atCeiling();
    const error = new ResourceError('Upstream failed', { data: 'x'.repeat(200 * KB) });
    server.resource('fails://a', { name: 'A', read: () => Promise.reject(error) });
    expect((await errorOf('fails://a')).code).toBe(-31001);
  });

  test('an answer that its channel could never take is not put off for later', async () => {
    const { errorOf } = await atCeiling({ maxResponseSize: 250 * KB });
    expect((await errorOf('plain://400/a')).message).toMatch('too large for this client');
  });

  test('an answer whose contents were reserved to the byte is sent', async () => {
    const { errorOf } = await atCeiling();
    expect(await errorOf('sized://200/a')).toBeUndefined();
  });
});

test("an extension's notification over the channel's limit fails its request", async () => {
  const { server } = serve();
  const call = (_, { notify }) => notify('notifications/a', { text: 'x'.repeat(200 * KB) });
  server.extension('com.example/a', { methods: { 'a/tell': { call } } });
  const reader = client(server, undefined, { maxResponseSize: 100 * KB });
  reader.send(reader.message('a/tell', {}));
  await settled();
  expect(reader.received).toMatchObject([{ error: { data: { maxResponseSize: 100 * KB } } }]);
});
