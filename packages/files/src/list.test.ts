import { existsSync, lstatSync, utimesSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { link, makeFolder, serve } from './folder.fixture.ts';
import { directory } from './index.ts';

vi.mock('node:fs', { spy: true });
vi.mock('node:fs/promises', { spy: true });

const empty = (paths) => Object.fromEntries(paths.map((path) => [path, '']));
const numbered = (count, name) => Array.from({ length: count }, (_, index) => name(1000 + index));
const namesOn = ({ resources }) => resources.map(({ name }) => name);

test('a file is listed with its size, MIME type and time', async () => {
  const { at, list } = serve({ 'd/a.md': 'añ', 'empty/': '' });
  utimesSync(at('d/a.md'), 0, new Date('2025-01-02T03:04:05Z'));
  expect(await list()).toEqual([
    {
      uri: 'file:///d/a.md',
      name: 'd/a.md',
      mimeType: 'text/markdown',
      size: 3,
      annotations: { lastModified: '2025-01-02T03:04:05.000Z' },
    },
  ]);
});

// Most disks cannot hold such a time, but Linux's memory can.
test.runIf(existsSync('/dev/shm')).each([3e11, 9e12])('the time %d is left out', async (time) => {
  vi.stubEnv('TMPDIR', '/dev/shm');
  const { at, list } = serve({ a: '' });
  vi.unstubAllEnvs();
  utimesSync(at('a'), 0, time);
  expect((await list()).map(({ annotations }) => annotations)).toEqual([{}]);
});

test.each([1, 2, 3, 7, 8])('the order is the same in pages of %i', async (pageSize) => {
  const paths = ['B', 'a/b/c', 'a/b.txt', 'a/z', 'a b', 'a.txt', 'é'];
  expect(await serve(empty(paths.toReversed()), {}, { pageSize }).names()).toEqual(paths);
});

test('a last page that is full has no cursor', async () => {
  const { page } = serve(empty(['a', 'b', 'c/', 'c/.d']), {}, { pageSize: 2 });
  expect((await page()).nextCursor).toBeUndefined();
});

test.each([
  [
    'files come before and after it',
    ({ write }) => ['a/0', 'a/3'].map((path) => write(path, '')),
    ['a/3', 'a/4'],
  ],
  ['its file goes', ({ remove }) => remove('a/2'), ['a/4', 'b']],
  ['its folder goes', ({ remove }) => remove('a'), ['b', 'c']],
  ['its folder becomes a file', ({ remove, write }) => [remove('a'), write('a', '')], ['b', 'c']],
  [
    'its file becomes a folder',
    ({ remove, write }) => [remove('a/2'), write('a/2/x', '')],
    ['a/2/x', 'a/4'],
  ],
])('a cursor survives when %s', async (_name, change, expected) => {
  const folder = serve(empty(['a/1', 'a/2', 'a/4', 'b', 'c']), {}, { pageSize: 2 });
  const { nextCursor } = await folder.page();
  change(folder);
  expect(namesOn(await folder.page(nextCursor))).toEqual(expected);
});

test('a forged cursor opens nothing, and one of another format is refused', async () => {
  const { list } = directory(
    makeFolder({ a: '', '../outside/b': '', out: link('../outside') }).root,
  );
  const from = (cursor) =>
    list({
      allows: async () => true,
      startsWith: {},
      cursor,
      limit: 10,
      signal: new AbortController().signal,
    });
  expect(namesOn(await from('1:../outside/a'))).toEqual(['a']);
  expect(namesOn(await from('1:out/a'))).toEqual([]);
  await expect(from('2:a')).rejects.toMatchObject({ code: -32602 });
});

test('a page opens only the folders and files that are on it', async () => {
  const paths = numbered(50, (folder) => numbered(4, (file) => `${folder}/${file}`)).flat();
  const { page } = serve(empty(paths), {}, { pageSize: 6 });
  let cursor: string | undefined;
  do {
    vi.clearAllMocks();
    const { resources, nextCursor } = await page(cursor);
    const files = lstatSync.mock.calls.filter(([path]) => !path.endsWith('.gitignore'));
    expect(files).toHaveLength(resources.length);
    expect(readdir.mock.calls.length).toBeLessThanOrEqual(4);
    cursor = nextCursor;
  } while (cursor);
});

test('a large folder is read once for all its pages, and again when it changes', async () => {
  const { names, write } = serve(empty(numbered(1001, String)), {}, { pageSize: 300 });
  vi.clearAllMocks();
  vi.setSystemTime(Date.now() + 10_000);
  onTestFinished(() => vi.useRealTimers());
  expect(await names()).toHaveLength(1001);
  expect(readdir).toHaveBeenCalledTimes(1);
  write('new', '');
  expect(await names()).toHaveLength(1002);
});
