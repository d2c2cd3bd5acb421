import { expect, onTestFinished, test, vi } from 'vitest';
import { modern, serve } from '../../server.fixture.ts';

/** The first page of a source that gives one row a call, for ever. */
async function firstPage(nextCursor: (calls: number) => string) {
  const { server } = serve();
  let calls = 0;
  const list = () => ({ resources: [{ params: { id: ++calls } }], nextCursor: nextCursor(calls) });
  server.resource('x://a/{id}', { name: 'A', read: () => '', list });
  const page = await modern(server)('resources/list');
  expect(page.nextCursor).toBeDefined();
  return page.resources;
}

test('filling a page stops after 100 calls', async () => {
  expect(await firstPage(String)).toHaveLength(100);
});

test('filling a page stops after two seconds', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const slow = (calls) => {
    vi.advanceTimersByTime(450);
    return String(calls);
  };
  expect(await firstPage(slow)).toHaveLength(5);
});

test('filling a page stops at a cursor that does not move', async () => {
  expect(await firstPage(() => 'same')).toHaveLength(2);
});
