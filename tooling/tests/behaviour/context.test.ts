import { expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { aborted, gate } from './waiting.fixture.ts';

everywhere(({ start, isModern }) => {
  async function setUp(read) {
    const stage = await start();
    stage.server.resource('job://{id}', resource({ read })).resource('quick://a', resource());
    return { ...stage, ann: await stage.connect('ann') };
  }

  test('a handler knows the URI as requested, the caller and the client', async () => {
    const { ann } = await setUp((_, { uri, auth, client }) =>
      JSON.stringify({ uri, auth, client }),
    );
    expect(JSON.parse(await ann.read('job://%61'))).toEqual({
      uri: 'job://%61',
      auth: { subject: 'ann', scopes: [] },
      client: { name: 'tester', version: '1.2.3', capabilities: {} },
    });
  });

  test('cancelling aborts the signal, and nothing more is sent for the request', async () => {
    const [begun, finished] = [gate(), gate()];
    const { ann } = await setUp(async (_, { signal, progress, log }) => {
      begun.open();
      await aborted(signal);
      progress(1);
      log('emergency', 'Too late');
      finished.open();
      return 'Too late';
    });
    const earlier = ann.wire.received.length;
    const controller = new AbortController();
    const _meta = { progressToken: 1, 'io.modelcontextprotocol/logLevel': 'debug' };
    const reading = ann.client.readResource(
      { uri: 'job://a', _meta },
      { signal: controller.signal },
    );
    await begun.opened;
    controller.abort();
    await expect(reading).rejects.toThrow();
    await finished.opened;

    await ann.read('quick://a');
    expect(ann.wire.received.slice(earlier)).toMatchObject([
      { result: { contents: [{ uri: 'quick://a' }] } },
    ]);
  });

  test("a disconnect aborts that client's signals, and a shutdown all the rest", async () => {
    const begun = { ann: gate<AbortSignal>(), bob: gate<AbortSignal>() };
    const { server, ann, connect } = await setUp(async (_, { auth, signal }) => {
      begun[auth.subject].open(signal);
      throw await aborted(signal);
    });
    const bob = await connect('bob');
    ann.read('job://a').catch(() => {});
    const bobsRead = bob.ask('resources/read', { uri: 'job://a' });
    const [annsSignal, bobsSignal] = await Promise.all([begun.ann.opened, begun.bob.opened]);

    await ann.vanish();
    await aborted(annsSignal);
    expect(bobsSignal.aborted).toBe(false);

    await server.close();
    expect(bobsSignal.aborted).toBe(true);
    expect(await bobsRead).toHaveProperty('error');
  });

  test('progress arrives while the read runs, only ever increases, and stops with the answer', async () => {
    const seen = gate();
    let report: (progress: number) => void;
    const { ann } = await setUp(async (_, { progress }) => {
      report = progress;
      progress(0);
      await seen.opened;
      progress(0.5, 2, 'Half way');
      progress(0.5);
      progress(0.25);
      progress(2, 2);
      return 'done';
    });
    expect(await ann.read('job://a', { onprogress: () => seen.open() })).toBe('done');
    const { progressToken } = ann.wire.sent.at(-1).params._meta;
    report(3);
    await ann.read('quick://a');

    expect(ann.wire.paramsOf('notifications/progress')).toEqual([
      { progressToken, progress: 0 },
      { progressToken, progress: 0.5, total: 2, message: 'Half way' },
      { progressToken, progress: 2, total: 2 },
    ]);
  });

  test('progress needs a token, of any value', async () => {
    const { ann } = await setUp((_, { progress }) => progress(1) ?? 'done');
    for (const _meta of [undefined, { progressToken: 0 }, { progressToken: '' }]) {
      await ann.ask('resources/read', { uri: 'job://a', _meta });
    }
    expect(
      ann.wire.paramsOf('notifications/progress').map(({ progressToken }) => progressToken),
    ).toEqual([0, '']);
  });

  const logAll = (_, { log }) => {
    log('debug', 'Looking');
    log('warning', { ratio: 0.5, cause: null }, 'db');
    log('error', 'Gave up');
    return 'done';
  };
  const WARNINGS = [
    { level: 'warning', data: { ratio: 0.5, cause: null }, logger: 'db' },
    { level: 'error', data: 'Gave up' },
  ];

  if (isModern) {
    test('log honours the level of each request, and is silent without one', async () => {
      const { ann } = await setUp(logAll);
      const readAt = (level: string) =>
        ann.ask('resources/read', {
          uri: 'job://a',
          _meta: { 'io.modelcontextprotocol/logLevel': level },
        });
      await readAt('warning');
      await ann.read('job://a');
      expect((await readAt('loud')).error.code).toBe(-32602);
      expect(ann.wire.paramsOf('notifications/message')).toEqual(WARNINGS);
      expect(ann.client.getServerCapabilities().logging).toEqual({});
    });
  } else {
    test('log honours the level that each client has set', async () => {
      const { ann, connect } = await setUp(logAll);
      const bob = await connect('bob');
      await ann.client.setLoggingLevel('warning');
      await bob.client.setLoggingLevel('debug');
      expect((await ann.ask('logging/setLevel', { level: 'loud' })).error.code).toBe(-32602);
      await ann.read('job://a');
      expect(ann.wire.paramsOf('notifications/message')).toEqual(WARNINGS);
      await bob.read('job://a');
      expect(bob.wire.paramsOf('notifications/message')).toEqual([
        { level: 'debug', data: 'Looking' },
        ...WARNINGS,
      ]);
    });
  }
});
