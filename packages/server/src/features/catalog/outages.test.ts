import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { memoryBackplane } from '../../backplane.ts';
import { InsufficientScopeError, ResourceError } from '../../index.ts';
import { ada, isAdmin, legacy, modern, pages, serve } from '../../server.fixture.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const FAILED = 'mcp-resources/failed';
const bob = { subject: 'bob', scopes: [] };
const rows = () => [{ params: { id: 1 } }];
const down = () => Promise.reject(new Error('Password hunter2'));
const hang = () => new Promise(() => {});
const urisOf = (...all) => all.flatMap(({ resources }) => resources.map(({ uri }) => uri));
const changes = ({ received }) =>
  received.splice(0).filter(({ method }) => method?.endsWith('resources/list_changed')).length;

function setUp(sources, options = {}) {
  const { server, errors } = serve({ cache: { ttlMs: 9000, scope: 'public' }, ...options });
  for (const [name, source] of Object.entries(sources)) {
    const definition = typeof source === 'function' ? { list: source } : source;
    server.resource(`${name}://{id}`, { name, read: () => '', ...definition });
  }
  return { server, errors };
}

const delegating = (list) => (scope) =>
  scope.delegate({
    find() {},
    handle: async ({ method }) =>
      method === 'resources/list' ? list().then(() => ({ resources: [] })) : undefined,
  });

test('a list gives the rest, uncached, and names only the failed sources that the caller may see', async () => {
  const { server, errors } = setUp({
    a: rows,
    b: down,
    c: { list: down, allow: isAdmin },
    d: rows,
  });
  server.mount(delegating(down), { allow: isAdmin });
  const page = await modern(server, bob)('resources/list');
  expect(urisOf(page)).toEqual(['a://1', 'd://1']);
  expect(page).toMatchObject({ ttlMs: 0, cacheScope: 'private', _meta: { [FAILED]: ['b'] } });
  expect(JSON.stringify(page)).not.toContain('hunter2');
  expect(errors).toHaveLength(1);
  const { _meta } = await modern(server, ada)('resources/list');
  expect(_meta[FAILED]).toEqual(['b', 'c', 'Mounted server 1']);
});

test('the list tool names the source that failed', async () => {
  const { server } = setUp({ a: rows, orders: down }, { resourceTools: true });
  const { content } = await modern(server)('tools/call', { name: 'list_resources' });
  expect(content[0].text).toContain('a://1');
  expect(content[1].text).toMatch(/failed: orders/);
});

test.each([
  [{}, 10_000],
  [{ requestMs: 2000 }, 1000],
])('with timeouts %j, each source that hangs ends a page after %i ms', async (timeouts, ms) => {
  const { server } = setUp({ a: hang, b: hang, c: rows }, { timeouts });
  const listing = pages(modern(server.mount(delegating(hang))));
  await vi.advanceTimersByTimeAsync(3 * ms);
  const all = await listing;
  expect(urisOf(...all)).toEqual(['c://1']);
  expect(all.map(({ _meta }) => _meta[FAILED])).toEqual([['a'], ['b'], ['Mounted server 1']]);
});

test('the only source may take its time, and its failure is the answer', async () => {
  const slow = () => new Promise((resolve) => setTimeout(resolve, 20_000, rows()));
  const listing = modern(setUp({ a: slow }).server)('resources/list');
  await vi.advanceTimersByTimeAsync(20_000);
  expect(urisOf(await listing)).toEqual(['a://1']);
  await expect(modern(setUp({ a: down }).server)('resources/list')).rejects.toMatchObject({
    message: 'Internal error',
  });
});

test.each([new ResourceError('Bad cursor', { code: -32602 }), new InsufficientScopeError(['a'])])(
  'an error that the caller can mend fails the list: %s',
  async (error) => {
    const { server } = setUp({ a: rows, b: () => Promise.reject(error) });
    await expect(modern(server)('resources/list')).rejects.toMatchObject({
      message: error.message,
    });
  },
);

test.each(['source', 'delegate'])(
  'a list change follows the recovery of a %s, on every replica',
  async (kind) => {
    const list = vi.fn(down);
    const backplane = memoryBackplane();
    const { server } = setUp({ a: rows, b: kind === 'source' ? list : rows }, { backplane });
    if (kind === 'delegate') server.mount(delegating(list));
    const peers = [await legacy(server), await legacy(setUp({}, { backplane }).server)];
    await peers[0].request('resources/list');
    await vi.advanceTimersByTimeAsync(60_000);
    expect(list.mock.calls.length).toBeLessThan(10);
    expect(peers.map(changes)).toEqual([0, 0]);

    list.mockImplementation(async () => rows());
    await vi.advanceTimersByTimeAsync(31_000);
    expect(peers.map(changes)).toEqual([1, 1]);
    list.mockClear();
    await vi.advanceTimersByTimeAsync(120_000);
    expect([list.mock.calls, peers.map(changes)]).toEqual([[], [0, 0]]);
  },
);

test("one caller's success is no recovery for another, and retries end with the server", async () => {
  const list = vi.fn(({ auth }) => (auth === bob ? down() : rows()));
  const { server } = setUp({ a: rows, b: list });
  const peer = await legacy(server);
  await modern(server, bob)('resources/list');
  await peer.request('resources/list');
  await vi.advanceTimersByTimeAsync(60_000);
  expect(changes(peer)).toBe(0);

  await server.close();
  list.mockClear();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(list).not.toHaveBeenCalled();
});

test('a retry that hangs is given up, so that the recovery is still announced', async () => {
  const { server } = serve();
  const list = vi
    .fn(async () => [])
    .mockRejectedValueOnce(new Error('Down'))
    .mockReturnValueOnce(new Promise(() => {}));
  server.resource('x://{id}', { name: 'X', read: () => '', list });
  const peer = await legacy(server);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  await expect(peer.request('resources/list')).rejects.toMatchObject({ message: 'Internal error' });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(list).toHaveBeenCalledTimes(3);
  expect(peer.received.at(-1).method).toBe('notifications/resources/list_changed');
});
