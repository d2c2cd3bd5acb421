import { exec } from 'node:child_process';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, relative } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { link, makeFolder, serve } from './folder.fixture.ts';
import { gitIn } from './git.fixture.ts';
import { directory } from './index.ts';
import { LIST, listen, until, untilTestEnds } from './listener.fixture.ts';

function replace(builtIn, name, implementation) {
  const spy = vi.spyOn(builtIn, name).mockImplementation(implementation);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

/** The operating system's watches, by the real path that each is on. */
function trackWatches(root, beforeWatching = () => {}) {
  const open = new Map();
  const { watch } = fs;
  replace(fs, 'watch', (hostPath, ...rest) => {
    const path = relative(root, fs.realpathSync(hostPath));
    beforeWatching(path);
    const watcher = watch(hostPath, ...rest);
    open.set(watcher, path);
    return watcher.on('close', () => open.delete(watcher));
  });
  return () => [...new Set(open.values())].sort();
}

test('folders are watched only while someone listens', async () => {
  const { root, server, names, write } = serve({ 'd/a': '' });
  const watched = trackWatches(root);
  await names();
  expect(watched()).toEqual([]);

  const first = await listen(server, ['d/a'], false);
  const second = await listen(server, []);
  expect(watched()).toEqual(['', 'd']);
  await second.close();
  await first.after(() => write('d/a', 'edited'), 'd/a');
  await first.close();
  await until(() => expect(watched()).toEqual([]));

  const third = await listen(server, ['d/a']);
  await third.after(() => write('d/a', 'edited again'), 'd/a');
  await server.close();
  await until(() => expect(watched()).toEqual([]));
});

test('nothing that is hidden or outside is watched, even if it comes later', async () => {
  const files = (under) => ({
    [`${under}.git/a`]: '',
    [`${under}node_modules/a/b`]: '',
    [`${under}drafts/a`]: '',
    [`${under}out`]: link(under ? '../../outside' : '../outside'),
    [`${under}alias`]: link('.git'),
    [`${under}a`]: '',
  });
  const { root, server, write } = serve(
    { ...files(''), '.gitignore': 'node_modules/', '../outside/a': '', 'd/': '' },
    { exclude: ['drafts'] },
  );
  const watched = trackWatches(root);
  const { after } = await listen(server, ['out/a', 'node_modules/a/b', 'd/a']);
  expect(watched()).toEqual(['', 'd']);
  await after(() => Object.entries(files('d/')).map((file) => write(...file)), 'd/a', LIST);
  expect(watched()).toEqual(['', 'd']);
});

test('a folder that becomes a link to the outside is let go', async () => {
  const { root, at, server, write } = serve({ 'd/e/a': '', '../outside/e/a': '' });
  const watched = trackWatches(root);
  const { after } = await listen(server, ['d/e/a']);
  await after(
    () => [fs.renameSync(at('d'), at('../old')), write('d', link('../outside'))],
    'd/e/a',
  );
  await until(() => expect(watched()).toEqual(['']));
});

test('a .gitignore that changes during the first scan is heeded', async () => {
  const { root, server, write } = serve({ '.gitignore': 'b', 'a/': '', 'b/c': '' });
  const watched = trackWatches(root, (path) => path === 'a' && write('.gitignore', ''));
  await listen(server, []);
  await until(() => expect(watched()).toEqual(['', 'a', 'b']));
});

test('a watcher’s error is reported once, and the folders without a watch are polled', async () => {
  const { root, server, write, errors } = serve({ 'c/a': '', 'd/a': '', b: '' });
  trackWatches(root, (path) => {
    if (path !== '') throw Object.assign(new Error('Too many watches'), { code: 'ENOSPC' });
  });
  const { after } = await listen(server, ['b', 'c/a', 'd/e/a']);
  await after(() => write('b', 'edited'), 'b');
  await after(() => write('c/a', 'edited'), 'c/a');
  await after(() => write('d/e/a', 'made'), 'd/e/a', LIST);
  expect(errors).toMatchObject([{ code: 'ENOSPC' }]);
});

test('a folder that could not be read for a while is caught up with', async () => {
  const { at, server, write, errors } = serve({ 'd/e/a': '' });
  const { readdir } = fs.promises;
  let failures = 2;
  replace(fs.promises, 'readdir', async (hostPath, options) => {
    if (hostPath !== at('d') || failures-- <= 0) return readdir(hostPath, options);
    throw Object.assign(new Error('The disk failed'), { code: 'EIO' });
  });
  const { after } = await listen(server, ['d/e/a']);
  await after(() => {}, 'd/e/a');
  await until(() => expect(failures).toBeLessThan(0));
  await after(() => write('d/e/b', 'made'), LIST);
  expect(errors).toMatchObject([{ code: 'EIO' }]);
});

test('no listener waits for the whole scan, and a change ahead of the scan is told', async () => {
  const folders = Array.from({ length: 200 }, (_, index) => [`d${index}/`, '']);
  const { root, write } = makeFolder({ ...Object.fromEntries(folders), 'y/': '', 'z/a': '' });
  const watched = trackWatches(root, (path) => path === 'd99' && write('y/a', 'made'));
  const heard = vi.fn();
  const { watch, watchList } = directory(root);
  const context = (name) => ({ onStop: untilTestEnds, notify: () => heard(name) });
  await watchList(context(LIST));
  await watch({ path: 'z/a' }, context('z/a'));
  expect(watched().length).toBeLessThan(100);
  write('z/a', 'edited');
  await until(() => expect(new Set(heard.mock.calls.flat())).toEqual(new Set(['z/a', LIST])));
});

test('changes that overflow the system’s queue of events are caught up with', async () => {
  const { at, server, write } = serve({ x: '', y: '', a: '' });
  const { after } = await listen(server, ['a', 'd/b']);
  const flood = () => {
    // Events that are alike and adjacent would be merged.
    for (let count = 0; count < 20_000; count++) fs.utimesSync(at(count % 2 ? 'x' : 'y'), 1, 1);
    write('a', 'edited');
    write('d/b', 'made');
  };
  await after(flood, 'a', 'd/b', LIST);
  await after(() => write('d/b', 'edited'), 'd/b');
});

test('one recursive watch does it all on macOS and Windows', async () => {
  const { root, server, write, remove } = serve({ 'd/e/a': '', 'd/e/b': '', last: '' });
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
  const calls = [];
  const watcher = Object.assign(new EventEmitter(), { close() {} });
  replace(fs, 'watch', (...args) => calls.push(args) && watcher);
  const send = (...event) => watcher.emit('change', ...event);

  const { after } = await listen(server, ['d/e/a', 'd/e/b', 'f/g/a']);
  const edit = () => [write('d/e/a', 'edited'), send('change', 'd/e'), send('change', 'd/e/a')];
  expect(await after(edit, 'd/e/a')).toEqual(['d/e/a']);
  await after(() => [write('f/g/a', 'made'), send('rename', 'f')], 'f/g/a', LIST);
  await after(() => [write('f/g/a', 'edited'), send('change', 'f/g/a')], 'f/g/a');
  expect(calls).toEqual([[root, { recursive: true }]]);
  await after(() => [remove('d/e/b'), send('rename', null)], 'd/e/b', LIST);
});

test('poll needs no events', async () => {
  const { root, at, server, write } = serve({ 'd/a': 'old', b: '' }, { poll: 20 });
  fs.linkSync(at('d/a'), at('../alias'));
  const watched = trackWatches(root);
  const { after } = await listen(server, ['d/a', 'b']);
  await after(() => write('../alias', 'new'), 'd/a');
  await after(() => write('.gitignore', 'b'), 'b', LIST);
  expect(watched()).toEqual([]);
});

describe('the watcher still hears', () => {
  const paths = ['src/a', 'src/d/b', 'src/d/e/c'];
  const files = Object.fromEntries(paths.map((path) => [path, 'first']));
  const editEach = async ({ write }, after) => {
    for (const path of paths) await after(() => write(path, 'edited'), path);
  };

  test.each(['0', '0.02', '0.1'])('after rm -rf, a pause of %s s and cp -r', async (pause) => {
    const folder = serve(files);
    const { after } = await listen(folder.server, paths);
    const shell = (command) => promisify(exec)(command, { cwd: folder.root });
    await shell('cp -r src ../saved');
    const restore = `rm -rf src; sleep ${pause}; cp -r ../saved src`;
    await after(() => shell(`${restore}; ${restore}`), ...paths);
    await editEach(folder, after);
  });

  test('after Git has switched branches', async () => {
    const folder = serve({ ...files, '.gitignore': 'out' });
    const git = gitIn(folder.root);
    git('init', '-b', 'full');
    git('add', '.');
    git('commit', '-m', 'Full');
    git('checkout', '-b', 'empty');
    git('rm', '-r', '.');
    git('commit', '-m', 'Empty');
    git('checkout', 'full');
    const { after } = await listen(folder.server, paths);
    const switchTwice = () =>
      promisify(exec)('git checkout -f empty && git checkout full', { cwd: folder.root });
    for (let round = 0; round < 3; round++) {
      await after(switchTwice, ...paths);
      await editEach(folder, after);
    }
  });

  test('after the folder above the root was made anew', async () => {
    const folder = serve(files);
    const { after } = await listen(folder.server, paths);
    await after(() => folder.remove('..'), ...paths, LIST);
    await after(() => paths.map((path) => folder.write(path, 'again')), ...paths, LIST);
    await editEach(folder, after);
  });
});

test('a new file costs no look at the other missing files that have subscribers', async () => {
  const { server, write } = serve({ 'd/': '', alias: link('d') });
  const missing = ['absent', 'd/absent', 'alias/absent', 'absent/a'];
  const { after } = await listen(server, [...missing, 'alias/new']);
  const { lstatSync } = fs;
  const names = new Set();
  replace(
    fs,
    'lstatSync',
    (path, options) => names.add(basename(path)) && lstatSync(path, options),
  );
  await after(() => [write('other', ''), write('d/new', '')], 'alias/new');
  expect(names).toContain('new');
  expect(names).not.toContain('absent');
});
