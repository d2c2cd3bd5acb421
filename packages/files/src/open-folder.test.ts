import { expect, test } from 'vitest';
import { link, makeFolder } from './folder.fixture.ts';
import { openFolder } from './index.ts';
import { untilTestEnds } from './listener.fixture.ts';

const context = { uri: 'x://a', reserve: async () => {} };

test('an entry leads only to what directory() would serve', async () => {
  const { root } = makeFolder({ 'a/b.md': '', '.env': '', '../out': '', out: link('../out') });
  const top = openFolder(root).top();
  expect((await top.children()).map(({ path }) => path)).toEqual(['a']);
  for (const name of ['.env', 'out', '..', '.', '', 'a/b.md', 'a\0']) {
    expect(await top.child(name)).toBeUndefined();
  }
});

test('a file keeps its byte order mark, and gives nothing once it has gone', async () => {
  const { root, remove } = makeFolder({ 'a.md': '\uFEFFtext' });
  const file = await openFolder(root).top().child('a.md');
  expect(await file.read(context)).toEqual({ text: '\uFEFFtext', mimeType: 'text/markdown' });
  expect(file.describe()).toMatchObject({ size: 7 });
  expect([...(await file.bytes(3))]).toEqual([0xef, 0xbb, 0xbf]);
  remove('a.md');
  const answers = [file.describe(), await file.bytes(3), await file.read(context)];
  expect(answers).toEqual([undefined, undefined, undefined]);
});

test('watchAll tells of an edit, which the list’s watch does not', async () => {
  const { root, write } = makeFolder({ 'a/b.md': 'one' });
  const heard = new Promise((resolve, report) => {
    const watch = { notify: () => resolve('told'), report, onStop: untilTestEnds };
    openFolder(root)
      .watchAll(watch)
      .then(() => write('a/b.md', 'two'), report);
  });
  expect(await heard).toBe('told');
});
