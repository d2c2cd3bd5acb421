import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { legacy, serve } from '../server.fixture.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const told = ({ received }) =>
  received.splice(0).flatMap(({ method, params }) => (method ? (params?.uri ?? 'list') : []));

/** A watch that throws until it is mended. */
function broken() {
  const source = {
    isMended: false,
    watch: vi.fn(() => {
      if (!source.isMended) throw new Error('Down');
    }),
  };
  return source;
}

test('a watchList that fails is tried ever more slowly, and announces a change when it starts', async () => {
  const { server, errors } = serve();
  const source = broken();
  server.resource('x://{id}', { name: 'X', read: () => '', watchList: source.watch });
  const peer = await legacy(server);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(source.watch.mock.calls.length).toBeGreaterThan(5);
  expect(source.watch.mock.calls.length).toBeLessThan(12);
  expect([told(peer), errors.length]).toEqual([[], 1]);

  source.isMended = true;
  await vi.advanceTimersByTimeAsync(31_000);
  expect([told(peer), server.status().watches]).toEqual([['list'], 1]);
});

test('a subscription that passes to a failing watch is told when it starts, unless it has ended', async () => {
  const { server } = serve({ capabilities: { resources: { listChanged: false } } });
  const source = broken();
  server.resource('x://{+path}', { name: 'Wide', read: () => '' });
  const peer = await legacy(server);
  for (const uri of ['x://a/1', 'x://a/2']) await peer.request('resources/subscribe', { uri });
  server.resource('x://a/{id}', { name: 'Narrow', read: () => '', watch: source.watch });
  await vi.advanceTimersByTimeAsync(1000);
  await peer.request('resources/unsubscribe', { uri: 'x://a/2' });
  told(peer);

  source.isMended = true;
  source.watch.mockClear();
  await vi.advanceTimersByTimeAsync(60_000);
  expect([told(peer), source.watch.mock.calls.length]).toEqual([['x://a/1'], 1]);
});

test("a delegate's watch that fails late is tried again", async () => {
  const { server } = serve({ timeouts: { watchStartMs: 10 } });
  const source = broken();
  const watch = (uri) => uri && new Promise((slept) => setTimeout(slept, 20)).then(source.watch);
  server.mount((scope) => scope.delegate({ find: (_, uri) => ({ uri }), handle() {}, watch }));
  const peer = await legacy(server);
  const subscribed = peer.request('resources/subscribe', { uri: 'far://a' });
  await vi.advanceTimersByTimeAsync(1000);
  await subscribed;
  expect(told(peer)).toEqual([]);

  source.isMended = true;
  await vi.advanceTimersByTimeAsync(60_000);
  expect(told(peer)).toEqual(['far://a']);
});
