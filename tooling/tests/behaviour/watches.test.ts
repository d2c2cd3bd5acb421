import { expect, test } from 'vitest';
import { z } from 'zod';
import { recordedWatch, resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { aborted, eventually, gate } from './waiting.fixture.ts';

everywhere((setting) => {
  async function setUp(definition, options?) {
    const live = await startLive(setting, options);
    live.server.resource('live://{id}', resource(definition));
    return { ...live, ann: await live.join('ann'), bob: await live.join('bob') };
  }

  test('a watch runs from the first subscriber of a URI to the last', async () => {
    const { watch, log, running } = recordedWatch();
    const { ann, bob } = await setUp({ watch, params: { id: z.coerce.number() } });
    await ann.read('live://1');
    expect(log).toEqual([]);

    const first = await ann.subscribe('live://1');
    const second = await bob.subscribe('live://%31');
    await bob.subscribe('live://2');
    const { params, notify, signal } = running.get('live://1');
    expect(params).toEqual({ id: 1 });
    notify();
    expect([await ann.heard(), await bob.heard()]).toEqual([['live://1'], ['live://%31']]);

    await first.unsubscribe();
    expect(signal.aborted).toBe(false);
    await second.unsubscribe();
    expect(signal.aborted).toBe(true);
    expect(log).toEqual(['start live://1', 'start live://2', 'stop live://1']);

    await ann.subscribe('live://1');
    notify();
    expect(await ann.heard()).toEqual([]);
    expect(log.slice(3)).toEqual(['start live://1']);
  });

  test('it stops when its subscriber vanishes, and closing waits for the rest', async () => {
    const stopped = [];
    const watch =
      ({ id }) =>
      async () => {
        await new Promise(setImmediate);
        stopped.push(id);
      };
    const { server, ann, bob } = await setUp({ watch });
    await ann.subscribe('live://a');
    await bob.subscribe('live://b');

    await ann.vanish();
    await eventually(() => expect(stopped).toEqual(['a']));
    await server.close();
    expect(stopped).toEqual(['a', 'b']);
  });

  test('subscribers wait for one that is starting, and miss no change meanwhile', async () => {
    const [begun, started] = [gate(), gate()];
    const order = [];
    const watch = async () => {
      begun.open();
      await started.opened;
      order.push('watching');
    };
    const { server, ann, bob } = await setUp({ watch });
    const first = ann.subscribe('live://a').then(() => order.push('subscribed'));
    await begun.opened;
    await server.notifyUpdated('live://a');
    const second = bob.subscribe('live://a').then(() => order.push('subscribed'));
    await bob.read('live://b');
    started.open();
    await Promise.all([first, second]);

    expect(order).toEqual(['watching', 'subscribed', 'subscribed']);
    expect(await ann.heard()).toEqual(['live://a']);
  });

  test('one that is slow to return holds nobody up, and subscribers hear when it has', async () => {
    const started = gate();
    const { ann, bob, takeErrors } = await setUp(
      { watch: () => started.opened },
      { timeouts: { watchStartMs: 1 } },
    );
    expect((await ann.subscribe('live://a')).accepted).toEqual(['live://a']);
    expect((await bob.subscribe('live://a')).accepted).toEqual(['live://a']);
    expect(takeErrors()).toEqual([expect.stringContaining('timeouts.watchStartMs')]);
    expect(await ann.heard()).toEqual([]);

    started.open();
    await ann.wire.until(() => ann.wire.received.at(-1).params?.uri === 'live://a');
    expect([await ann.heard(), await bob.heard()]).toEqual([['live://a'], ['live://a']]);
  });

  test('one that fails after the wait is tried again, with one report for all URIs', async () => {
    const failed = gate();
    const { watch, running } = recordedWatch();
    const tries = { a: 0, b: 0 };
    const fail = () => failed.opened.then(() => Promise.reject(new Error('Pool full')));
    const { ann, takeErrors } = await setUp(
      { watch: (params, context) => (++tries[params.id] < 3 ? fail() : watch(params, context)) },
      { timeouts: { watchStartMs: 1 } },
    );
    await ann.subscribe('live://a', 'live://b');
    failed.open();
    await eventually(() => expect(running.size).toBe(2));
    expect((await ann.heard()).sort()).toEqual(['live://a', 'live://b']);
    expect(takeErrors()).toEqual([expect.stringContaining('timeouts.watchStartMs'), 'Pool full']);
    running.get('live://a').notify();
    expect(await ann.heard()).toEqual(['live://a']);
  });

  test('a new subscriber does not wait for the next try', async () => {
    const failed = gate();
    const { watch, log } = recordedWatch();
    const watches = [() => failed.opened.then(() => Promise.reject(new Error('Late'))), watch];
    const { ann, bob, takeErrors } = await setUp(
      { watch: (...args) => watches.shift()(...args) },
      { timeouts: { watchStartMs: 1 } },
    );
    await ann.subscribe('live://a');
    failed.open();
    await ann.heard();
    await bob.subscribe('live://a');

    expect(takeErrors()).toEqual([expect.stringContaining('timeouts.watchStartMs'), 'Late']);
    expect(log).toEqual(['start live://a']);
  });

  test('when the last subscriber leaves while it starts, it is aborted and then cleaned up', async () => {
    const [begun, started] = [gate<AbortSignal>(), gate()];
    const { watch, log } = recordedWatch();
    const slowWatch = async (params, context) => {
      const stop = watch(params, context);
      begun.open(context.signal);
      await started.opened;
      return stop;
    };
    const { ann, bob, observed } = await setUp({ watch: slowWatch });
    ann.subscribe('live://a').catch(() => {});
    const signal = await begun.opened;
    await ann.vanish();
    await aborted(signal);

    const next = bob.subscribe('live://a');
    await bob.read('live://b');
    started.open();
    expect((await next).accepted).toEqual(['live://a']);
    expect(log).toEqual(['start live://a', 'stop live://a', 'start live://a']);
    expect(observed).toEqual(['+bob live://a']);
  });

  test.each([
    [
      'throws',
      () => {
        throw new Error('Password hunter2');
      },
    ],
    ['rejects', () => Promise.reject(new Error('Password hunter2'))],
  ])('one that %s refuses the subscription, and leaves nothing behind', async (_, fail) => {
    const contexts = [];
    const watch = (_, context) => (contexts.push(context) === 1 ? fail() : undefined);
    const { server, ann, observed, takeErrors } = await setUp({ watch });

    expect((await ann.subscribe('live://a', 'live://b')).accepted).toEqual(['live://b']);
    expect(takeErrors()).toEqual(['Password hunter2']);
    expect(JSON.stringify(ann.wire.received)).not.toContain('hunter2');
    expect(contexts[0].signal.aborted).toBe(true);
    expect(observed).toEqual(['+ann live://b']);
    contexts[0].notify();
    await server.notifyUpdated('live://a');
    expect(await ann.heard()).toEqual([]);

    expect((await ann.subscribe('live://a')).accepted).toEqual(['live://a']);
    contexts[2].notify();
    expect(await ann.heard()).toEqual(['live://a']);
  });

  test('a clean-up that throws or rejects is reported, and the watch can start again', async () => {
    const cleanUps = [
      () => {
        throw new Error('Thrown');
      },
      () => Promise.reject(new Error('Rejected')),
      () => {},
    ];
    const { ann, takeErrors } = await setUp({ watch: () => cleanUps.shift() });
    await (await ann.subscribe('live://a')).unsubscribe();
    await (await ann.subscribe('live://a')).unsubscribe();

    expect((await ann.subscribe('live://a')).accepted).toEqual(['live://a']);
    expect(cleanUps).toEqual([]);
    expect(takeErrors()).toEqual(['Thrown', 'Rejected']);
  });

  test('removing the resource stops it, and adding it again starts the new one', async () => {
    const [old, fresh] = [recordedWatch(), recordedWatch()];
    const { server, ann } = await setUp({ watch: old.watch });
    const { unsubscribe } = await ann.subscribe('live://a');
    const stale = old.running.get('live://a');

    server.removeResource('live://{id}');
    expect(await ann.heard()).toEqual(['live://a']);
    expect(old.log).toEqual(['start live://a', 'stop live://a']);

    server.resource('live://{id}', resource({ watch: fresh.watch }));
    await ann.heard();
    stale.notify();
    fresh.running.get('live://a').notify();
    expect(await ann.heard()).toEqual(['live://a']);

    await unsubscribe();
    expect([old.log.length, fresh.log]).toEqual([2, ['start live://a', 'stop live://a']]);
  });

  test('a resource replaced while its watch starts hands the subscriber to the new one', async () => {
    const [begun, started] = [gate(), gate<() => void>()];
    const fresh = recordedWatch();
    const { server, ann } = await setUp({
      watch() {
        begun.open();
        return started.opened;
      },
    });
    const subscribing = ann.subscribe('live://a');
    await begun.opened;
    server.removeResource('live://{id}');
    server.resource('live://{id}', resource({ watch: fresh.watch }));
    started.open(() => fresh.log.push('old one stopped'));

    expect((await subscribing).accepted).toEqual(['live://a']);
    await ann.heard();
    expect(fresh.log).toEqual(['old one stopped', 'start live://a']);
    fresh.running.get('live://a').notify();
    expect(await ann.heard()).toEqual(['live://a']);
  });

  test('a narrower resource takes over the watching of its URI, and gives it back', async () => {
    const [wide, narrow] = [recordedWatch(), recordedWatch()];
    const { server, ann } = await setUp({ watch: wide.watch });
    await ann.subscribe('live://a', 'live://b');
    const watched = () => [wide, narrow].map(({ running }) => [...running.keys()].sort());

    server.resource('live://a', resource({ watch: narrow.watch }));
    expect(await ann.heard()).toEqual(['live://a']);
    expect(watched()).toEqual([['live://b'], ['live://a']]);

    server.removeResource('live://a');
    expect(await ann.heard()).toEqual(['live://a']);
    expect(watched()).toEqual([['live://a', 'live://b'], []]);
  });
});
