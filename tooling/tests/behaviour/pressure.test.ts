import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { recordedWatch, resource } from './live.fixture.ts';
import { MODERN } from './schemas.fixture.ts';
import { connectAtSeam, ERAS, settled } from './seam-peer.fixture.ts';
import { startOn } from './suite.fixture.ts';
import { aborted, eventually } from './waiting.fixture.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** Well above the heap's noise, and well below what a few bytes kept for each step would come to. */
const SLACK = 1_000_000;

async function heapSize() {
  await settled();
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

/** A wire that keeps nothing, so that only the server's memory is measured. */
function countingWire() {
  const wire = { count: 0, send() {}, receive: () => wire.count++ };
  return wire;
}

const updatesIn = (messages) => messages.flatMap(({ params }) => params?.uri ?? []);

describe.each(Object.entries(ERAS))('%s', (_, revision) => {
  async function setUp(definition?, options?) {
    const { server } = await startOn('memory', options);
    server.resource('live://{id}', resource(definition));
    async function subscriber(uris: string[], wire?) {
      const peer = connectAtSeam(server, revision, undefined, wire);
      peer.subscribe(...uris);
      await settled();
      if (!wire) {
        peer.news();
        onTestFinished(() => expect(peer.wire.violations).toEqual([]));
      }
      return peer;
    }
    return { server, subscriber };
  }

  test('a reader stalled through a million updates costs nothing more, delays nobody, and catches up', async () => {
    const { watch, running } = recordedWatch();
    const { server, subscriber } = await setUp({ watch });
    const uris = Array.from({ length: 100 }, (_, id) => `live://${id}`);
    const stalled = await subscriber([...uris, 'live://quiet']);
    const healthy = await subscriber(uris, countingWire());
    stalled.makeRoom(1);
    await server.notifyUpdated(uris[0]);
    stalled.news();
    healthy.wire.count = 0;

    const before = await heapSize();
    for (let round = 0; round < 10_000; round++) {
      for (const uri of uris) running.get(uri).notify();
      await server.notifyListChanged();
    }
    expect((await heapSize()) - before).toBeLessThan(SLACK);
    expect(healthy.wire.count).toBe(1_010_000);
    expect(stalled.news()).toEqual([]);

    stalled.makeRoom(10);
    const first = stalled.news();
    expect(first).toHaveLength(10);
    stalled.makeRoom(Number.POSITIVE_INFINITY);
    const all = [...first, ...stalled.news()];
    expect(updatesIn(all).sort()).toEqual(uris.sort());
    expect(all.filter(({ method }) => method.endsWith('/list_changed'))).toHaveLength(1);
  });

  test('a stalled reader is answered, and hears nothing that it may no longer see', async () => {
    const visible = new Set(['a', 'b', 'c']);
    const { server, subscriber } = await setUp({
      allowInstance: async ({ params }) => visible.has(params.id),
    });
    const peer = await subscriber(['live://a', 'live://b']);
    peer.makeRoom(1);
    for (let reads = 0; reads < 2; reads++) {
      expect(
        await peer.wire.answerTo(peer.begin('resources/read', { uri: 'live://c' })),
      ).toHaveProperty('result');
    }

    await server.notifyMatching('live://{id}');
    await settled();
    visible.delete('a');
    peer.makeRoom(Number.POSITIVE_INFINITY);
    await settled();
    expect(updatesIn(peer.news())).toEqual(['live://b']);
  });

  test('a stalled reader hears of a removal, unless it may no longer see the resource', async () => {
    const visible = new Set(['a', 'b']);
    const definition = resource({ allowInstance: ({ params }) => visible.has(params.id) });
    const { server, subscriber } = await setUp(definition);
    const peer = await subscriber(['live://a', 'live://b']);
    peer.makeRoom(1);
    await server.notifyListChanged();

    await server.notifyMatching('live://{id}');
    visible.delete('a');
    server.removeResource('live://{id}');
    await settled();
    peer.makeRoom(Number.POSITIVE_INFINITY);
    expect(updatesIn(peer.news())).toEqual(['live://b']);
  });

  test('an update does no work for those who subscribe to other URIs', async () => {
    const allowInstance = vi.fn(() => true);
    const { server, subscriber } = await setUp({ allowInstance });
    for (let id = 0; id < 200; id++) await subscriber([`live://${id}`]);
    allowInstance.mockClear();
    await server.notifyUpdated('live://7');
    await server.notifyMatching('live://{id}', { id: 8 });
    expect(allowInstance.mock.calls.map(([{ uri }]) => uri)).toEqual(['live://7', 'live://8']);
  });

  test('a flood of repeated subscribes grows nothing', async () => {
    const { watch, log } = recordedWatch();
    const { server, subscriber } = await setUp({ watch });
    const peer = await subscriber(['live://a'], countingWire());
    async function flood(rounds: number) {
      for (let round = 0; round < rounds; round++) {
        const ids = Array.from({ length: 500 }, () => peer.subscribe('live://a')).flat();
        await settled();
        // Each listen request is a subscription of its own, until it is cancelled.
        if (revision === MODERN) ids.forEach(peer.cancel);
      }
    }

    await flood(2);
    const before = await heapSize();
    await flood(20);
    expect((await heapSize()) - before).toBeLessThan(SLACK);
    peer.wire.count = 0;
    await server.notifyUpdated('live://a');
    expect([peer.wire.count, log]).toEqual([1, ['start live://a']]);
  });

  test('clients that vanish at any moment leave no entry, timer or watch', async () => {
    const references: WeakRef<object>[] = [];
    const tracked = (value) => references.push(new WeakRef(value)) && value;
    let [started, stopped] = [0, 0];
    const watch = async () => {
      started++;
      await settled();
      return () => stopped++;
    };
    const { server } = await setUp({
      params: { id: z.string().transform((id) => tracked({ id })) },
      allow: async () => true,
      read: ({ id }, { roots, signal }) => (id.id === 'ask' ? roots() : aborted(signal)),
      watch,
      watchList: watch,
    });

    async function visit(index: number) {
      const auth = tracked({
        subject: `user ${index}`,
        scopes: [],
        expiresAt: Date.now() + 3_600_000,
      });
      const peer = connectAtSeam(server, revision, auth, countingWire());
      tracked(peer.channel);
      server.resource(`gone://${index}`, resource({ watch }));
      peer.subscribe('live://shared', `live://${index}`, `gone://${index}`);
      peer.begin('resources/read', { uri: 'live://ask' });
      peer.begin('resources/read', { uri: 'live://wait' });
      if (index % 2) peer.makeRoom(1);
      for (let turn = 0; turn < index % 7; turn++) await settled();
      server.removeResource(`gone://${index}`);
      await server.notifyMatching('live://{id}');
      peer.vanish();
    }
    // The first question loads code, and the rest must be out by the time that their clients go.
    const first = connectAtSeam(server, revision);
    first.begin('resources/read', { uri: 'live://ask' });
    await first.wire.until(() => JSON.stringify(first.wire.received).includes('roots/list'));
    first.vanish();

    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    onTestFinished(() => vi.useRealTimers());
    await Promise.all(Array.from({ length: 70 }, (_, index) => visit(index)));

    // Counted before any wait, since waiting moves the fake clock on.
    expect(vi.getTimerCount()).toBe(0);
    await eventually(async () => {
      await heapSize();
      expect(stopped).toBe(started);
      expect(references.filter((reference) => reference.deref()).length).toBe(0);
    });
    expect(started).toBeGreaterThan(70);
    expect(vi.getTimerCount()).toBe(0);
  });
});
