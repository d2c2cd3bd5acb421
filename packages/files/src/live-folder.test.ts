import { appendFileSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { link, serve } from './folder.fixture.ts';
import { LIST, listen } from './listener.fixture.ts';

test('an edit reaches the file’s subscribers and its folder’s, and no others', async () => {
  const { server, write } = serve({ 'd/a': '', 'd/b': '', 'notes~': '' });
  const { after } = await listen(server, ['d/b', 'd/a', 'd/', '', 'notes~']);
  expect(new Set(await after(() => write('d/a', 'new'), 'd/a', 'd/'))).toEqual(
    new Set(['d/a', 'd/']),
  );
  await after(() => write('notes~', 'new'), 'notes~', '');
});

test('saves by rename are heard, time after time', async () => {
  const { server, at, write } = serve({ a: '0' });
  const { after } = await listen(server, ['a']);
  for (const text of ['1', '2', '3']) {
    await after(() => [write('.a.tmp', text), renameSync(at('.a.tmp'), at('a'))], 'a');
  }
});

test('a file is followed from before it exists, through deletion and re-creation', async () => {
  const { server, write, remove } = serve();
  const { after } = await listen(server, ['d/e/a']);
  for (const gone of ['d/e/a', 'd']) {
    await after(() => write('d/e/a', 'made'), 'd/e/a', LIST);
    await after(() => write('d/e/a', 'edited'), 'd/e/a');
    await after(() => remove(gone), 'd/e/a', LIST);
  }
});

test.each(['d', ''])('watching goes on when the folder %j is made anew', async (folder) => {
  const { server, write, remove } = serve({ 'd/a': 'old' });
  const { after } = await listen(server, ['d/a']);
  await after(() => remove(folder), 'd/a', LIST);
  await after(() => write('d/a', 'again'), 'd/a', LIST);
  await after(() => [remove(folder), write('d/a', 'at once')], 'd/a');
  await after(() => write('d/a', 'and edited'), 'd/a');
});

test('watching goes on when a folder with an entry of its own name is made anew', async () => {
  const { server, write, remove } = serve({ 'app/app/a': 'old' });
  const { after } = await listen(server, ['app/app/a', 'app/b']);
  await after(() => [remove('app'), write('app/app/a', 'again')], 'app/app/a');
  await after(() => write('app/b', 'made'), 'app/b', LIST);
  await after(() => write('app/b', 'edited'), 'app/b');
  await after(() => remove('app/b'), 'app/b');
});

test.each([
  ['file', ''],
  ['link', link('nowhere')],
])('a %s that becomes a folder is watched as one', async (_name, before) => {
  const { server, write, remove } = serve({ d: before });
  const { after } = await listen(server, ['d/a']);
  await after(() => [remove('d'), write('d/a', 'made')], 'd/a', LIST);
  await after(() => write('d/a', 'edited'), 'd/a');
  await after(() => remove('d/a'), 'd/a');
});

test('a broken link that becomes a file changes the list', async () => {
  const { server, write, remove } = serve({ a: link('nowhere') });
  const { after } = await listen(server, ['a']);
  await after(() => [remove('a'), write('a', 'made')], 'a', LIST);
});

test('a folder that becomes a link tells of its files', async () => {
  const { server, write, remove } = serve({ 'd/e/a': 'old' });
  const { after } = await listen(server, ['d/e/a']);
  await after(() => [remove('d'), write('d', link('d'))], 'd/e/a', LIST);
});

test.each(['d', ''])('the folder %j may be swapped for another', async (folder) => {
  const { server, root, at, write } = serve({
    'd/a': 'old',
    '../next/a': 'newer',
    '../next/d/a': 'newer',
  });
  const { after } = await listen(server, ['d/a']);
  const swap = () => [renameSync(at(folder), `${root}.old`), renameSync(at('../next'), at(folder))];
  await after(swap, 'd/a');
  await after(() => write('d/a', 'and edited'), 'd/a');
});

test('a subscription in the other Unicode form is heard', async () => {
  const { server, write } = serve();
  const { after } = await listen(server, ['caf\u00e9']);
  await after(() => write('cafe\u0301', 'made'), 'caf\u00e9', LIST);
  await after(() => write('cafe\u0301', 'edited'), 'caf\u00e9');
});

test('a subscription through a link follows the link', async () => {
  const { server, at, write } = serve({
    'v1/a': '',
    'v2/a': '',
    latest: link('v1'),
    alias: link('b'),
  });
  const { after } = await listen(server, ['latest/a', 'alias']);
  await after(() => write('v1/a', 'edited'), 'latest/a');
  await after(
    () => [write('.next', link('v2')), renameSync(at('.next'), at('latest'))],
    'latest/a',
    LIST,
  );
  await after(() => write('v2/a', 'edited'), 'latest/a');
  await after(() => write('b', 'made'), 'alias');
});

test('a burst of new files is one list change', async () => {
  const { server, write } = serve({ a: '' });
  const { after } = await listen(server, []);
  const burst = () => Array.from({ length: 100 }, (_, index) => write(`d/${index}`, 'new'));
  expect(await after(burst, LIST)).toEqual([LIST]);
});

test('a file that never stops changing is still heard of', async () => {
  const { server, at } = serve({ log: '' });
  const { after } = await listen(server, ['log']);
  const writer = setInterval(() => appendFileSync(at('log'), 'line\n'), 1);
  await after(() => {}, 'log').finally(() => clearInterval(writer));
});

test('a change to .gitignore hides and shows files, and moves the watch', async () => {
  const { server, write, remove } = serve({ '.gitignore': 'd', 'd/a': '', b: '' });
  const { after } = await listen(server, ['d/a', 'b']);
  await after(() => write('.gitignore', 'b\n'), 'd/a', 'b', LIST);
  await after(() => write('d/a', 'edited'), 'd/a');
  await after(() => write('d/.gitignore', 'a'), 'd/a', LIST);
  await after(() => remove('.gitignore'), 'b', LIST);
});

test('changes that are hidden or outside are not heard', async () => {
  const quiet = ['.env', '.gitignore', 'ignored/a', 'a.pem', '../outside/a'];
  const files = Object.fromEntries(quiet.map((path) => [path, 'ignored']));
  const links = { out: link('../outside'), alias: link('.env') };
  const { server, write } = serve({ ...files, ...links, last: '' }, { exclude: ['*.pem'] });
  const { after } = await listen(server, [...quiet.slice(0, -1), 'out/a', 'alias', 'last'], false);
  const change = () => [...quiet, 'last'].map((path) => write(path, 'ignored\n'));
  expect(new Set(await after(change, 'last'))).toEqual(new Set(['last']));
});

test('a missing file is followed behind a chain of links, and a name in mixed forms', async () => {
  const { server, write } = serve({
    first: link('d/../second'),
    second: link('e/f'),
    'd/': '',
    '\u00e9e\u0301/': '',
  });
  const { after } = await listen(server, ['first/a', '\u00e9\u00e9/d/a']);
  await after(() => write('e/f/', ''), LIST);
  await after(() => write('e/f/a', 'made'), 'first/a');
  await after(() => write('\u00e9e\u0301/d/a', 'made'), '\u00e9\u00e9/d/a');
});

test("with gitignore: 'repository', the rules outside the root are followed too", async () => {
  const files = { '../.git/info/exclude': '', 'd/a': '', b: '' };
  const { server, write } = serve(files, { gitignore: 'repository' });
  const { after } = await listen(server, ['d/a', 'b']);
  await after(() => write('../.gitignore', 'd'), 'd/a', LIST);
  await after(() => write('../.git/info/exclude', 'root'), 'b', LIST);
  await after(() => [write('../.gitignore', ''), write('../.git/info/exclude', '')], 'd/a', 'b');
  await after(() => write('d/a', 'edited'), 'd/a');
});
