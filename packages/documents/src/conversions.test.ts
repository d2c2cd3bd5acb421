import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, type MockInstance, vi } from 'vitest';
import { Cache } from './cache.ts';
import { DiskCache } from './disk-cache.ts';
import { documents } from './index.ts';
import { source } from './source.fixture.ts';
import { Worker, WorkerPool } from './worker-pool.ts';

let top: string;
let cacheDir: string;
let worked: MockInstance;
const entries = () => readdirSync(cacheDir).map((name) => join(cacheDir, name));
const page = (text, more = {}) => source('a.html', `<p>${text}`, { key: text, ...more });

beforeEach(() => {
  top = mkdtempSync(join(tmpdir(), 'documents-'));
  cacheDir = join(top, 'cache');
  worked = vi.spyOn(Worker.prototype, 'convert');
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
  rmSync(top, { recursive: true });
});

it('converts each content once, and reads each key once, however many ask', async () => {
  const converter = documents();
  const [one, copy, keyless] = [
    page('one'),
    page('one', { key: 'b' }),
    page('one', { key: undefined }),
  ];
  const asked = [one, one, copy, keyless, one].map((document) => converter.convert(document));
  expect(await Promise.all(asked)).toEqual(Array(5).fill({ text: 'one' }));
  await converter.convert(one);
  expect(one.read).toHaveBeenCalledOnce();
  expect(worked).toHaveBeenCalledOnce();
  expect(await converter.convert(page('edited', { key: undefined }))).toEqual({ text: 'edited' });
});

it("does not fail a caller because another's read failed", async () => {
  const converter = documents();
  const cancelled = converter.convert(
    page('one', { read: () => Promise.reject(new Error('Cancelled')) }),
  );
  const other = converter.convert(page('one'));
  await expect(cancelled).rejects.toThrow('Cancelled');
  expect(await other).toEqual({ text: 'one' });
});

it('serves a read while searches hold all the workers that they may', async () => {
  const pool = new WorkerPool({ workers: 2 });
  const started = [];
  for (const search of [1, 2, 3]) pool.use(true, () => new Promise(() => started.push(search)));
  expect(await pool.use(false, async () => 'read')).toBe('read');
  expect(started).toEqual([1, 2]);
});

it('keeps in memory only what was last used', async () => {
  const cache = new Cache(undefined, () => 30_000_000);
  for (const key of ['a', 'b', 'a', 'c']) cache.get(key) ?? (await cache.set(key, key));
  expect(['a', 'b', 'c'].map((key) => cache.get(key))).toEqual(['a', undefined, 'c']);
});

describe('on disk', () => {
  it('serves another run with no read, and is private', async () => {
    await Promise.all([1, 2].map(() => documents({ cacheDir }).convert(page('one'))));
    const again = page('one');
    expect(await documents({ cacheDir }).convert(again)).toEqual({ text: 'one' });
    expect(again.read).not.toHaveBeenCalled();
    const modes = [cacheDir, ...entries()].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  });

  it.each([
    ['torn', (json) => json.slice(0, -3)],
    ['of another format', (json) => json.replace('"format":1', '"format":2').replace('one', 'two')],
  ])('makes an entry again that is %s', async (_, spoil) => {
    await documents({ cacheDir }).convert(page('one'));
    const before = entries().map((path) => readFileSync(path, 'utf8'));
    for (const path of entries()) writeFileSync(path, spoil(readFileSync(path, 'utf8')));
    expect(await documents({ cacheDir }).convert(page('one'))).toEqual({ text: 'one' });
    expect(entries().map((path) => readFileSync(path, 'utf8'))).toEqual(before);
  });

  it('works without a folder that cannot be written', async () => {
    writeFileSync(cacheDir, 'in the way');
    expect(await documents({ cacheDir }).convert(page('one'))).toEqual({ text: 'one' });
  });

  it('does not hold a limit against a later run', async () => {
    const { problem } = await documents({ cacheDir, timeoutMs: 1 }).convert(page('one'));
    expect(problem).toBe('It is too complex to convert: that takes more than 0.001 s.');
    expect(await documents({ cacheDir }).convert(page('one'))).toEqual({ text: 'one' });
  });

  it('stays under its limit', async () => {
    const disk = new DiskCache(cacheDir, 100_000);
    for (let key = 0; key < 30; key++) {
      await disk.write(String(key), 'x'.repeat(7000));
      expect(entries().length * 7000).toBeLessThan(100_000);
    }
    expect(disk.read('29')).toHaveLength(7000);
  });

  it('drops text unused for a month, though no document is met, and nothing else', async () => {
    await new DiskCache(cacheDir, 1e9).write('gone', 'text');
    writeFileSync(join(cacheDir, 'notes.json'), '');
    const then = new Date(Date.now() - 31 * 24 * 3600_000);
    for (const path of entries()) utimesSync(path, then, then);
    const disk = new DiskCache(cacheDir, 1e9);
    vi.spyOn(disk, 'sweep').mockResolvedValue();
    await disk.write('fresh', 'text');
    expect(entries()).toHaveLength(3);

    vi.useFakeTimers({ toFake: ['setTimeout'] });
    documents({ cacheDir });
    vi.runOnlyPendingTimers();
    vi.useRealTimers();
    await expect.poll(entries).toHaveLength(2);
    expect([disk.read('gone'), disk.read('fresh')]).toEqual([undefined, 'text']);
  });
});
