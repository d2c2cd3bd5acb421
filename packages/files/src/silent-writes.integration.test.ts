import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serve } from './folder.fixture.ts';
import { LIST, listen } from './listener.fixture.ts';

test('a write through a hard link reaches the subscribers of the file and its folder', async () => {
  const { at, server, write } = serve({ 'd/a': 'old', 'e/b': '' });
  fs.linkSync(at('d/a'), at('../alias'));
  const { after } = await listen(server, ['d/a', 'd/', 'e/b', 'e/', 'absent']);
  const heard = await after(
    () => [write('e/.hidden', ''), write('../alias', 'longer')],
    'd/a',
    'd/',
  );
  expect(heard.sort()).toEqual(['d/', 'd/a']);
});

test('a change that an event told of is not told again by the slow look', async () => {
  const { at, server, write } = serve({ 'd/a': 'old', clock: '' });
  fs.linkSync(at('clock'), at('../alias'));
  const { after } = await listen(server, ['d/a', 'd/', 'clock']);
  await after(() => write('d/a', 'edited'), 'd/a', 'd/');
  expect(await after(() => write('../alias', 'tick'), 'clock')).toEqual(['clock']);
});

test('a share that takes a watch and sends nothing is still followed', async () => {
  vi.spyOn(fs, 'watch').mockImplementation(() => Object.assign(new EventEmitter(), { close() {} }));
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  const { server, write, remove } = serve({ edited: '', removed: '', 'd/e/a': '' });
  const { after } = await listen(server, ['edited', 'removed', 'new/made', 'd/e/a']);
  const change = () => [write('edited', 'new'), remove('removed'), write('new/made', '')];
  await after(change, 'edited', 'removed', 'new/made', LIST);
  await after(() => write('d/e/unsubscribed', ''), LIST);
});

test('a change that polling has not seen reaches its subscriber by the slow look', async () => {
  const { server, write } = serve({ 'd/a': 'old' }, { poll: 600_000 });
  const { after } = await listen(server, ['d/a', 'd/b']);
  expect(await after(() => write('d/b', 'new'), 'd/b')).toEqual(['d/b']);
});
