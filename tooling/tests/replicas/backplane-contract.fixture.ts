import type { Backplane } from '@mcp-resources/server/backplane';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';

const POLICY = { idleMs: 60_000, max: 100 };
const LONG_MS = 60_000;

/** Retries until the assertions hold. The time-out only catches a hang. */
export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 25_000, interval: 10 });

/** Records all that a backplane tells a listener. */
export function overhear(backplane: Backplane) {
  const heard = { messages: [], gaps: 0, errors: [], stop: () => {} };
  heard.stop = backplane.listen({
    message: (message) => heard.messages.push(message),
    gap: () => heard.gaps++,
    down() {},
    error: (error) => heard.errors.push(error),
  });
  return heard;
}

/** What every backplane must do. `join` gives two replicas' ends of a new one. */
export function backplaneContract(join: () => Promise<[Backplane, Backplane]>) {
  let a: Backplane;
  let b: Backplane;
  beforeEach(async () => {
    [a, b] = await join();
    onTestFinished(async () => void (await Promise.all([a.close(), b.close()])));
  });
  const peek = (id) => b.sessions.hold(id, 'peek', 0);

  describe('messages', () => {
    test('reach every listener once, unchanged and in order, the sender included', async () => {
      const listeners = [overhear(a), overhear(b), overhear(b)];
      const sent = ['same', 'same', '', 'é😀\r\n\0', 'x'.repeat(1_000_000), 'last'];
      await Promise.all(sent.map((text, i) => (i % 3 === 2 ? a.relay(text) : a.publish(text))));
      for (const heard of listeners) {
        await eventually(() => expect(heard.messages.at(-1)).toBe('last'));
        expect(heard).toMatchObject({ messages: sent, gaps: 0, errors: [] });
      }
    });

    test('do not reach a listener that was removed', async () => {
      const [gone, staying] = [overhear(b), overhear(b)];
      gone.stop();
      await a.publish('news');
      await eventually(() => expect(staying.messages).toEqual(['news']));
      expect(gone.messages).toEqual([]);
    });

    test('that were not waited for are sent before closing', async () => {
      const heard = overhear(b);
      void a.publish('farewell');
      await a.close();
      await eventually(() => expect(heard.messages).toEqual(['farewell']));
      await expect(a.publish('too late')).resolves.toBeUndefined();
    });
  });

  test('secrets are shared, long, and unknown to other servers', async () => {
    expect(a.secrets).toEqual(b.secrets);
    expect(a.secrets[0].length).toBeGreaterThanOrEqual(32);
    const strangers = await join();
    expect(strangers[0].secrets).not.toContain(a.secrets[0]);
    await Promise.all(strangers.map((stranger) => stranger.close()));
  });

  describe('sessions', () => {
    test('are created, read, replaced and deleted from any replica', async () => {
      expect(await a.sessions.create('s', 'first é', POLICY)).toBe(true);
      expect(await peek('s')).toEqual({ record: 'first é', holders: [] });
      await a.sessions.write('s', 'second');
      await a.sessions.subscribe('s', 'k', 'x://1', 10);
      expect((await peek('s')).record).toBe('second');
      await a.sessions.delete('s');
      expect(await peek('s')).toBeUndefined();
      expect(await b.sessions.subscriptions('s')).toEqual([]);
    });

    test('are not brought into being by other calls', async () => {
      await a.sessions.write('s', 'record');
      await a.sessions.subscribe('s', 'k', 'x://1', 10);
      await a.sessions.unsubscribe('s', 'other');
      expect(await a.sessions.hold('s', 'a', LONG_MS)).toBeUndefined();
      expect(await b.sessions.subscriptions('s')).toEqual([]);
    });

    test('name their holders, until each lets go or runs out', async () => {
      await a.sessions.create('s', 'record', POLICY);
      await a.sessions.hold('s', 'record', LONG_MS);
      const { holders } = await b.sessions.hold('s', 'b:1', LONG_MS);
      expect(holders.toSorted()).toEqual(['b:1', 'record']);
      expect(await a.sessions.hold('s', 'record', 0)).toEqual({
        record: 'record',
        holders: ['b:1'],
      });
      await b.sessions.hold('s', 'b:1', 20);
      await eventually(async () => expect((await peek('s')).holders).toEqual([]));
    });

    test('expire when idle, but not while held', async () => {
      const policy = { ...POLICY, idleMs: 500 };
      const open = (id, holdMs) => [
        a.sessions.create(id, id, policy),
        a.sessions.subscribe(id, 'k', 'x://1', 10),
        a.sessions.hold(id, 'a', holdMs),
      ];
      await Promise.all([...open('held', LONG_MS), ...open('idle', 0)]);
      await eventually(async () => expect(await b.sessions.subscriptions('idle')).toEqual([]));
      expect(await peek('idle')).toBeUndefined();
      expect(await b.sessions.subscriptions('held')).toEqual(['x://1']);
      expect(await peek('held')).toEqual({ record: 'held', holders: ['a'] });
    });

    test('make way, idlest first, and never while held', async () => {
      const policy = { ...POLICY, max: 3 };
      for (const id of ['held', 'used', 'idle']) await a.sessions.create(id, id, policy);
      await a.sessions.subscribe('idle', 'k', 'x://1', 10);
      await a.sessions.hold('held', 'a', LONG_MS);
      await peek('used');

      expect(await b.sessions.create('new', 'new', policy)).toBe(true);
      expect(await peek('idle')).toBeUndefined();
      expect(await b.sessions.subscriptions('idle')).toEqual([]);
      for (const id of ['used', 'new'])
        expect(await a.sessions.hold(id, 'a', LONG_MS)).toBeDefined();
      expect(await b.sessions.create('refused', 'refused', policy)).toBe(false);
      expect(await peek('refused')).toBeUndefined();

      await a.sessions.delete('held');
      expect(await b.sessions.create('admitted', 'admitted', policy)).toBe(true);
    });

    test('keep the first spelling under each key, up to a limit that a race cannot pass', async () => {
      await a.sessions.create('s', 'record', POLICY);
      await a.sessions.subscribe('s', '__proto__', 'x://first', 3);
      const race = [a, b, a, b, a, b].map((end, i) =>
        end.sessions.subscribe('s', `k${i}`, `x://${i}`, 3),
      );
      expect((await Promise.all(race)).sort()).toEqual([
        'added',
        'added',
        'full',
        'full',
        'full',
        'full',
      ]);
      expect(await b.sessions.subscribe('s', '__proto__', 'x://second', 3)).toBe('known');
      expect(await b.sessions.subscriptions('s')).toContain('x://first');
      await b.sessions.unsubscribe('s', '__proto__');
      expect(await a.sessions.subscriptions('s')).toHaveLength(2);
    });

    test('take one replica’s calls in the order made', async () => {
      const results = await Promise.all([
        a.sessions.create('s', 'first', POLICY),
        a.sessions.subscribe('s', 'k', 'x://1', 10),
        a.sessions.unsubscribe('s', 'k'),
        a.sessions.subscribe('s', 'k', 'x://2', 10),
        a.sessions.write('s', 'second'),
        a.sessions.subscriptions('s'),
        a.sessions.hold('s', 'a', 0),
      ]);
      expect(results.slice(-2)).toEqual([['x://2'], { record: 'second', holders: [] }]);
    });

    test('are left as they are by restore, and stay deleted', async () => {
      const old = new Map([['k', 'x://old']]);
      await a.sessions.create('s', 'current', POLICY);
      expect(await b.sessions.restore('s', 'old', old, POLICY)).toBe(true);
      expect((await peek('s')).record).toBe('current');
      expect(await a.sessions.subscriptions('s')).toEqual([]);

      await a.sessions.delete('s');
      expect(await b.sessions.restore('s', 'old', old, POLICY)).toBe(false);
      expect(await peek('s')).toBeUndefined();
    });
  });
}
