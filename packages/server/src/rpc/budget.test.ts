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

test.each(['sized', 'plain'])(
  '%s reads wait for a stalled reader, who then gets them all',
  async (scheme) => {
    const { server, loaded } = serveSizes();
    await modern(server)('resources/read', { uri: `${scheme}://200/first` });
    const stalled = client(server);
    stalled.stall();
    stalled.read(...times(200, `${scheme}://200/a`));
    await settled();
    expect(loaded).toEqual(['first', 'a', 'a']);

    stalled.stall(false);
    await settled();
    expect(stalled.received.filter(({ result }) => result)).toHaveLength(200);
    expect(server.status().requestsInFlight).toBe(0);
  },
);

test('only a few reads try a handler that has never answered', async () => {
  const { server, loaded } = serveSizes();
  const stalled = client(server);
  stalled.stall();
  stalled.read(...times(200, 'plain://200/a'));
  await settled();
  expect(loaded.length).toBeLessThanOrEqual(10);
});

test('those that wait for one another are all let in, in time', async () => {
  useFakeTimers();
  const { server } = serve();
  const waiting = [];
  const read = () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 100) for (const each of waiting) each('met');
    });
  const reader = client(server.resource('x://meet', { name: 'A', read }));
  reader.read(...times(100, 'x://meet'));
  await vi.advanceTimersByTimeAsync(1500);
  expect(reader.received).toHaveLength(100);
  expect(vi.getTimerCount()).toBe(0);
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

describe('a handler whose answers have been small', () => {
  /** Each request runs until `finish` gives it an answer of so many KB. */
  async function serveGuessed(method = 'resources/read', params: object = { uri: 'x://a' }) {
    useFakeTimers();
    const { server } = serve();
    const running = [];
    const load = () => new Promise((resolve) => running.push(resolve));
    const finish = (kb, count = running.length) => {
      for (const resolve of running.splice(0, count)) resolve('x'.repeat(kb * KB));
      return settled();
    };
    server
      .resource('x://{id}', { name: 'A', read: load })
      .tool('a', { call: load })
      .prompt('a', { get: load })
      .mount((scope) =>
        scope.delegate({
          find: () => undefined,
          handle: async ({ params: { uri } }) => ({ contents: [{ uri, text: await load() }] }),
        }),
      );
    const reader = client(server);
    const ask = (count, asker = reader) => {
      for (let asked = 0; asked < count; asked++) asker.send(asker.message(method, params));
      return settled();
    };
    await ask(1);
    await finish(0);
    reader.received.length = 0;
    return { server, reader, running, ask, finish };
  }

  test.each([
    ['resources/read', { uri: 'x://a' }],
    ['resources/read', { uri: 'delegated://a' }],
    ['tools/call', { name: 'a' }],
    ['prompts/get', { name: 'a' }],
  ])('runs 16 times at once, and a large answer stops the rest: %s %j', async (method, params) => {
    const { reader, running, ask, finish } = await serveGuessed(method, params);
    reader.stall();
    await ask(40);
    expect(running).toHaveLength(16);
    await finish(1024);
    expect(running).toHaveLength(0);

    reader.stall(false);
    await settled();
    while (running.length > 0) await finish(0);
    expect(reader.received.filter(({ result }) => result)).toHaveLength(40);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('runs twice as often with each second that requests queue, until the load falls', async () => {
    const { running, ask, finish } = await serveGuessed();
    await ask(100);
    for (const count of [32, 64, 100]) {
      await vi.advanceTimersByTimeAsync(1000);
      expect(running).toHaveLength(count);
    }
    await finish(0, 99);
    await ask(100);
    expect(running).toHaveLength(16);
  });

  test('is paced for only a part of a short deadline', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const { server } = serve();
    const read = ({ ms }) => new Promise((resolve) => setTimeout(resolve, Number(ms), 'ok'));
    server.resource('x://{ms}', { name: 'A', timeoutMs: 800, read });
    const reader = client(server);
    reader.read('x://0');
    await vi.advanceTimersByTimeAsync(1);
    reader.read(...times(200, 'x://500'));
    await vi.advanceTimersByTimeAsync(800);
    expect(reader.received.filter(({ result }) => result)).toHaveLength(201);
  });

  test('holds up no other client, and no other handler', async () => {
    const { server, reader, running, ask } = await serveGuessed();
    await ask(100);
    await ask(10, client(server));
    reader.send(reader.message('tools/call', { name: 'a' }));
    await settled();
    expect(running).toHaveLength(16 + 10 + 1);
  });

  test('keeps its places while it runs for cancelled requests, and no longer', async () => {
    const { reader, running, ask, finish } = await serveGuessed();
    for (let reads = 0; reads < 50; reads++) reader.cancel(reader.read('x://a'));
    await ask(20);
    expect(running).toHaveLength(16);
    await finish(0);
    expect(running).toHaveLength(16);
    await finish(0);
    await finish(0);
    expect(reader.received).toHaveLength(20);
  });

  test('is not paced if it is synchronous, or reserves', async () => {
    const { server } = serveSizes();
    let reads = 0;
    server.resource('x://a', { name: 'A', read: () => String(++reads) });
    server.resource('x://b', {
      name: 'B',
      read(_, { reserve }) {
        reserve(0);
        return ++reads > 103 ? new Promise(() => {}) : 'first';
      },
    });
    const reader = client(server);
    reader.read('x://a');
    await settled();
    reader.read(...times(101, 'x://a'));
    expect(reads).toBe(102);
    reader.read('x://b');
    await settled();
    reader.read(...times(100, 'x://b'));
    await settled();
    expect(reads).toBe(203);
  });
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

test("answers from middleware's own cache wait for a stalled reader too", async () => {
  const { server } = serve({ limits });
  const kept = { contents: [{ uri: 'x://kept', text: 'x'.repeat(200 * KB) }] };
  const reader = client(server.use(() => kept));
  reader.stall();
  reader.read(...times(50, 'x://kept'));
  await settled();
  expect(reader.received).toHaveLength(2);

  reader.stall(false);
  await settled();
  expect(reader.received).toHaveLength(50);
});

test.each([
  ['async', async (_, next) => next(), 3],
  ['plain', (_, next) => next(), 2],
])(
  'behind %s middleware, the first large answer of a handler holds back the reads after it',
  async (_, middleware, sent) => {
    const { server } = serve({ limits });
    server.use(middleware);
    server.resource('x://{kb}', { name: 'A', read: ({ kb }) => 'x'.repeat(kb * KB) });
    await modern(server)('resources/read', { uri: 'x://0' });
    const reader = client(server);
    reader.stall();
    reader.read(...times(50, 'x://200'));
    await settled();
    expect(reader.received).toHaveLength(sent);
  },
);

test.each([
  ['has answered', 1, 2],
  ['has never answered', 0, 8],
])(
  'cancelling frees no room while a handler that %s is still loading',
  async (_, before, running) => {
    const { server } = serve({ limits });
    const loads = [];
    const read = () => new Promise((resolve) => loads.push(() => resolve('x'.repeat(200 * KB))));
    const reader = client(server.resource('x://deaf', { name: 'Deaf', read }));
    for (let reads = 0; reads < before; reads++) reader.read('x://deaf');
    for (const finish of loads.splice(0)) finish();
    await settled();

    for (let reads = 0; reads < 50; reads++) reader.cancel(reader.read('x://deaf'));
    reader.read('x://deaf');
    await settled();
    expect(loads).toHaveLength(running);
    for (const finish of loads.splice(0)) finish();
    await settled();
    expect(loads).toHaveLength(1);
  },
);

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

test('so is an error or a question of that size', async () => {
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
