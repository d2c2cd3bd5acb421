import { openSync, renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { link, NOT_FOUND, serve } from './folder.fixture.ts';

vi.mock('node:fs', { spy: true });
vi.mock('node:fs/promises', { spy: true });

/** A folder in the middle of a run of reads, on a clock that stands still. */
async function inRun() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const served = serve({ 'd/a': 'inside', '../outside/a': 'outside' });
  await served.read('d/a');
  open.mockClear();
  return served;
}

test('a run of small reads goes without the thread pool, until the disk is slow', async () => {
  const { read } = await inRun();
  openSync.mockImplementationOnce((...args) => {
    vi.advanceTimersByTime(5);
    return openSync(...args);
  });
  expect((await read('d/a')).text).toBe('inside');
  expect(open).not.toHaveBeenCalled();
  expect((await read('d/a')).text).toBe('inside');
  expect(open).toHaveBeenCalledOnce();
});

test('there too, a folder that turns into a link just before the file opens leads nowhere', async () => {
  const { at, write, read } = await inRun();
  openSync.mockImplementationOnce((...args) => {
    renameSync(at('d'), at('moved'));
    write('d', link('../outside'));
    return openSync(...args);
  });
  await expect(read('d/a')).rejects.toMatchObject(NOT_FOUND);
});
