import { setImmediate } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { aborted, eventually, gate } from '../../../../tooling/tests/behaviour/waiting.fixture.ts';
import { memoryBackplane } from '../backplane.ts';
import { InsufficientScopeError, ResourceError, text } from '../index.ts';
import { ada, isAdmin, legacy, serve } from '../server.fixture.ts';
import { connectInMemory } from '../testing.ts';

const ttlMs = 60_000;
const shared = { ttlMs, per: 'everyone' };
const bob = { subject: 'bob', scopes: [] };

/** A resource at `m://{id}` whose text, unless it has a `read`, is the number of the run that made it. */
function setUp(definition = {}, options = {}) {
  const { server, errors } = serve(options);
  const handler = vi.fn(definition.read ?? (() => String(handler.mock.calls.length)));
  server.resource('m://{id}', { name: 'M', memo: { ttlMs }, ...definition, read: handler });
  const begin = (auth, uri = 'm://a') => {
    const client = connectInMemory(server, { auth });
    const answer = client.request('resources/read', { uri }).then(
      ({ contents }) => contents[0].text,
      ({ message }) => message,
    );
    return { answer, leave: client.close };
  };
  const read = (auth?, uri?) => begin(auth, uri).answer;
  const untilRuns = (runs) => eventually(() => expect(handler).toHaveBeenCalledTimes(runs));
  return { server, errors, handler, begin, read, untilRuns };
}

describe('who shares a result', () => {
  test('by default, callers who are the same in all but their expiry', async () => {
    const { read } = setUp();
    const first = { ...ada, claims: { org: 'acme', groups: new Set(['a']) } };
    const hidden = (org) => Object.defineProperty({ ...ada }, 'org', { value: org });
    expect(await read(first)).toBe('1');
    expect(await read({ ...structuredClone(first), expiresAt: Date.now() + ttlMs })).toBe('1');

    const others = [
      { ...first, scopes: [] },
      { ...first, subject: 'bob' },
      { ...first, claims: { org: 'acme', groups: new Set(['b']) } },
      { ...first, claims: { ...first.claims, expiresAt: 1 } },
      hidden('acme'),
      hidden('globex'),
      undefined,
    ];
    for (const [index, auth] of others.entries()) expect(await read(auth)).toBe(`${index + 2}`);
  });

  test('nothing is kept for a caller who cannot be compared, which is reported once', async () => {
    const { read, errors } = setUp();
    const auth = { ...ada, can: () => true };
    const marked = { ...ada, [Symbol('org')]: 'acme' };
    expect([await read(auth), await read(auth), await read(marked), await read(marked)]).toEqual([
      ...'1234',
    ]);
    expect(errors).toMatchObject([{ message: expect.stringContaining('not plain data') }]);
  });

  test('a tenant shares with itself, and a caller with none keeps nothing', async () => {
    const { read } = setUp({ memo: { ttlMs, per: 'tenant' } }, { tenantOf: ({ org }) => org });
    const answers = [];
    for (const org of ['acme', 'globex', 'acme', undefined, undefined, '', ''])
      answers.push(await read({ subject: `user ${answers.length}`, scopes: [], org }));
    expect(answers).toEqual([...'1213456']);
  });

  test('the rules are asked before a kept result is given', async () => {
    const { read } = setUp({ memo: shared, allowInstance: isAdmin });
    expect([await read(ada), await read(bob), await read(ada)]).toEqual([
      '1',
      'Resource not found: m://a',
      '1',
    ]);
  });

  test.each([
    [{ ttlMs, per: 'tenant' }, 'tenantOf'],
    [{ ttlMs, per: 'all' }, 'memo.per'],
    [{ ttlMs, pre: 'everyone' }, 'memo.pre'],
    [{ ttlMs: 0 }, 'memo.ttlMs'],
  ])('%j is refused', (memo, hint) => {
    expect(() => setUp({ memo })).toThrow(hint);
  });
});

describe('concurrent misses', () => {
  test('run the handler once, whoever of them leaves', async () => {
    const release = gate();
    const { begin, handler, untilRuns } = setUp({ memo: shared, read: () => release.opened });
    const [first, second, third] = [begin(ada), begin(bob), begin(bob)];
    await untilRuns(1);
    await Promise.all([first.leave(), second.leave(), setImmediate()]);
    expect(handler.mock.calls[0][1].signal.aborted).toBe(false);
    release.open('done');
    expect([await third.answer, await begin(ada).answer]).toEqual(['done', 'done']);
    expect(handler).toHaveBeenCalledOnce();
  });

  test('abort it when the last one leaves', async () => {
    const { begin, handler, untilRuns } = setUp({ read: () => gate().opened });
    const readers = [begin(ada), begin(ada)];
    await untilRuns(1);
    for (const { leave } of readers) leave();
    await aborted(handler.mock.calls[0][1].signal);
  });

  test("abort it when it turns out to be the first one's alone, who has left", async () => {
    const release = gate();
    const { server, begin, handler, untilRuns } = setUp({
      watch() {},
      async read(_, { link }) {
        if (handler.mock.calls.length > 1) return 'own';
        await release.opened;
        await link('m://b');
        return gate().opened;
      },
    });
    const [first, second] = [begin(ada), begin(ada)];
    await untilRuns(1);
    await first.leave();
    release.open();
    expect(await second.answer).toBe('own');
    expect([handler.mock.calls[0][1].signal.aborted, server.status().watches]).toEqual([true, 0]);
  });

  test('share an error, which is not kept', async () => {
    const { read, handler } = setUp({ read: () => Promise.reject(new ResourceError('Down')) });
    expect(await Promise.all([read(ada), read(ada)])).toEqual(['Down', 'Down']);
    expect(handler).toHaveBeenCalledOnce();
    await read(ada);
    expect(handler).toHaveBeenCalledTimes(2);
  });

  const lackOfScope = (_, { auth }) =>
    isAdmin({ auth }) ? 'secret' : Promise.reject(new InsufficientScopeError(['admin']));
  const otherRule = async (_, { allows }) => ((await allows({ id: 'secret' })) ? 'secret' : null);

  test.each([lackOfScope, otherRule])('do not share an error that is $name', async (handler) => {
    const { server, read } = setUp({ memo: shared, read: handler });
    server.resource('m://secret', { name: 'Secret', allow: isAdmin, read: () => '' });
    const [denied, allowed] = await Promise.all([read(bob), read(ada)]);
    expect(denied).toMatch(/must grant|not found/);
    expect(allowed).toBe('secret');
  });
});

describe('what is not kept', () => {
  test.each(['link', 'embed'])('a result that used %s', async (mention) => {
    const { server, read } = setUp({
      memo: shared,
      read: (_, context) =>
        context[mention]('secret://a').then(
          () => 'seen',
          () => 'hidden',
        ),
    });
    server.resource('secret://a', { name: 'Secret', allow: isAdmin, read: () => '' });
    expect(await Promise.all([read(ada), read(bob)])).toEqual(['seen', 'hidden']);
    expect([await read(ada), await read(bob)]).toEqual(['seen', 'hidden']);
  });

  test('a result that asked the client', async () => {
    const { server, handler } = setUp({
      read: (_, { roots }) => roots().then(JSON.stringify, () => 'No roots'),
    });
    const { request } = await legacy(server);
    await request('resources/read', { uri: 'm://a' });
    await request('resources/read', { uri: 'm://a' });
    expect(handler).toHaveBeenCalledTimes(2);
  });

  test('a read that was running when its URI changed, which takes nobody new either', async () => {
    const releases = [gate(), gate()];
    const { server, read, handler, untilRuns } = setUp({
      read: () => releases[handler.mock.calls.length - 1].opened,
    });
    const early = read(ada);
    await untilRuns(1);
    await server.notifyUpdated('m://a');
    const late = read(ada);
    releases[1].open('new');
    expect(await late).toBe('new');
    releases[0].open('old');
    expect([await early, await read(ada)]).toEqual(['old', 'new']);
  });

  test('anything while the other replicas are out of reach', async () => {
    const backplane = memoryBackplane();
    const { read } = setUp({}, { backplane });
    await read(ada);
    backplane.isUp = false;
    expect([await read(ada), await read(ada)]).toEqual(['2', '3']);
  });

  test('what a handler did to what it embedded', async () => {
    const { server } = setUp({ read: () => ({ ...text('a'), _meta: { seen: [] } }) });
    server.tool('mark', {
      async call(_, { embed }) {
        const blocks = await embed('m://a');
        blocks[0].resource._meta.seen.push(1);
        return blocks;
      },
    });
    const call = () => connectInMemory(server).request('tools/call', { name: 'mark' });
    for (const { content } of [await call(), await call(), await call()])
      expect(content).toMatchObject([{ resource: { text: 'a', _meta: { seen: [1] } } }]);
  });
});

describe('a result is dropped', () => {
  const other = { name: 'Other', read: () => '' };

  test.each(
    Object.entries({
      notifyUpdated: (server) => server.notifyUpdated('m://%61'),
      notifyMatching: (server) => server.notifyMatching('m://{id}', { id: 'a' }),
      notifyAffected: (server) => server.notifyAffected('m://{id}', { id: 'a' }),
      "a tenant's notification": (server) => server.forTenant('acme').notifyUpdated('m://a'),
      'another owner, however brief': (server) =>
        server.resource('m://a', other).removeResource('m://a'),
    }),
  )('by %s, and no other is', async (_, change) => {
    const { server, read } = setUp({}, { backplane: memoryBackplane() });
    await read(ada, 'm://a');
    await read(ada, 'm://b');
    await change(server);
    expect([await read(ada, 'm://a'), await read(ada, 'm://b')]).toEqual(['3', '2']);
  });

  test('when its time is up, and its watch stops', async () => {
    const stopped = gate();
    const { read } = setUp({ memo: { ttlMs: 5 }, watch: () => stopped.open });
    await read(ada);
    await stopped.opened;
    expect(await read(ada)).toBe('2');
  });

  test.each([
    ['text', (body) => body],
    ['_meta', (body) => ({ ...text(''), _meta: { body } })],
  ])('when memoBytes is full of %s, the least recently read first', async (_, wrap) => {
    const { read, handler, server } = setUp(
      { read: ({ id }) => wrap('x'.repeat(id === 'huge' ? 60_000 : 20_000)), watch() {} },
      { limits: { memoBytes: 100_000 } },
    );
    for (const id of [...'abacab', 'huge', 'huge', 'a']) await read(ada, `m://${id}`);
    expect(handler.mock.calls.map(([{ id }]) => id)).toEqual([...'abcb', 'huge', 'huge']);
    expect(server.status().watches).toBe(2);
  });
});

describe('the watch', () => {
  test('starts before the read, drops the result, and stops with it', async () => {
    const started = gate();
    const watch = vi.fn(() => started.opened);
    const { server, read, handler } = setUp({ watch });
    const reading = read(ada);
    await eventually(() => expect(watch).toHaveBeenCalled());
    await setImmediate();
    expect(handler).not.toHaveBeenCalled();
    started.open();
    expect([await reading, await read(ada), server.status().watches]).toEqual(['1', '1', 1]);

    watch.mock.calls[0][1].notify();
    expect([server.status().watches, await read(ada)]).toEqual([0, '2']);
    await server.close();
    expect(server.status().watches).toBe(0);
  });

  test('may notify while it starts', async () => {
    const { server, read } = setUp({ watch: (_, { notify }) => notify() });
    expect([await read(ada), await read(ada)]).toEqual(['1', '1']);
    await server.notifyUpdated('m://a');
    expect(server.status().watches).toBe(0);
  });

  test.each([
    ['fails', () => Promise.reject(new Error('No watch')), 'No watch'],
    ['is late', (_, { signal }) => aborted(signal), 'watchStartMs'],
  ])('that %s harms no read, and nothing is kept', async (_, watch, reported) => {
    const { read, errors } = setUp({ watch }, { timeouts: { watchStartMs: 1 } });
    expect([await read(ada), await read(ada)]).toEqual(['1', '2']);
    expect(errors[0].message).toContain(reported);
  });
});

describe('while the backplane has yet to take a change', () => {
  async function slowReplicas(definition = {}) {
    const [backplane, taken] = [memoryBackplane(), gate()];
    const publish = (message) => taken.opened.then(() => backplane.publish(message));
    const link = { ...backplane, publish, isUp: true };
    const here = setUp(definition, { backplane: link });
    const there = setUp(definition, { backplane });
    const { request, received } = await legacy(here.server);
    await request('resources/subscribe', { uri: 'm://a' });
    await Promise.all([here.read(), there.read()]);
    const isTold = () => received.some(({ method }) => method?.endsWith('/updated'));
    return { here, there, link, taken, isTold };
  }

  test.each([
    ['notifyUpdated', 'm://a'],
    ['notifyMatching', 'm://{id}'],
    ['notifyAffected', 'm://{id}'],
  ])(
    '%s drops the result here, and tells nobody who could read the old one there',
    async (notify, what) => {
      const { here, there, taken, isTold } = await slowReplicas();
      here.server[notify](what);
      expect([await here.read(), await there.read()]).toEqual(['2', '1']);
      await setImmediate();
      expect(isTold()).toBe(false);
      taken.open();
      await eventually(() => expect(isTold()).toBe(true));
      expect([await here.read(), await there.read()]).toEqual(['2', '2']);
    },
  );

  test.each([
    ['the resource has no memo', { memo: undefined }, true],
    ['the backplane is known to be away', {}, false],
  ])('subscribers are told at once if %s', async (_, definition, isUp) => {
    const { here, link, isTold } = await slowReplicas(definition);
    link.isUp = isUp;
    here.server.notifyUpdated('m://a');
    await here.read();
    await setImmediate();
    expect(isTold()).toBe(true);
  });

  test('subscribers are told in the end if it stays silent', async () => {
    const { here, isTold } = await slowReplicas();
    here.server.notifyUpdated('m://a');
    await eventually(() => expect(isTold()).toBe(true));
  });
});

test('notifyUpdated drops the results that differ only in the query, and tells only its own subscribers', async () => {
  const { server } = serve();
  let version = 1;
  server.resource('db://orders/{id}{?limit}', {
    name: 'Order',
    memo: { ttlMs: 60_000 },
    read: () => String(version),
  });
  const { request, received } = await legacy(server);
  const uris = ['db://orders/42', 'db://orders/%342?limit=5', 'db://orders/43?limit=5'];
  const readAll = () =>
    Promise.all(
      uris.map(async (uri) => (await request('resources/read', { uri })).contents[0].text),
    );
  await request('resources/subscribe', { uri: 'db://orders/42?limit=5' });
  await readAll();
  version = 2;
  await server.notifyUpdated('db://orders/42');
  expect(await readAll()).toEqual(['2', '2', '1']);
  version = 3;
  await server.notifyUpdated('db://orders/42?limit=9');
  expect(await readAll()).toEqual(['3', '3', '1']);
  expect(received.filter(({ method }) => method?.endsWith('/updated'))).toEqual([]);
});
