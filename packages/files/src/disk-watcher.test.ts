import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { link, serve } from './folder.fixture.ts';
import { LIST, listen, until } from './listener.fixture.ts';

/** The operating system's watches, by the real path that each is on. */
function trackWatches(root, beforeWatching = () => {}) {
  const open = new Map();
  const { watch } = fs;
  const spy = vi.spyOn(fs, 'watch').mockImplementation((hostPath, ...rest) => {
    const path = relative(root, fs.realpathSync(hostPath));
    beforeWatching(path);
    const watcher = watch(hostPath, ...rest);
    open.set(watcher, path);
    return watcher.on('close', () => open.delete(watcher));
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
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

test('a watcher’s error is reported once, and the rest goes on', async () => {
  const { root, server, write, errors } = serve({ 'c/a': '', 'd/a': '', b: '' });
  trackWatches(root, (path) => {
    if (path !== '') throw Object.assign(new Error('Too many watches'), { code: 'ENOSPC' });
  });
  const { after } = await listen(server, ['b']);
  expect(errors).toMatchObject([{ code: 'ENOSPC' }]);
  await after(() => write('b', 'edited'), 'b');
});
