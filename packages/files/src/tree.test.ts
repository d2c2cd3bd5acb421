import { renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { describe, expect, test, vi } from 'vitest';
import { link, makeFolder, NOT_FOUND, serve, serveDefinition } from './folder.fixture.ts';
import { directory } from './index.ts';

vi.mock('node:fs/promises', { spy: true });

describe('outside the root', () => {
  const FILES = {
    'd/a': 'inside',
    '../secret': 'outside',
    '../root-private/secret': 'outside',
    '../root-private/back': link('../root'),
    'to-file': link('../secret'),
    'to-sibling': link('../root-private'),
    'd/to-parent': link('../..'),
    'to-link': link('to-file'),
  };
  // With the server's own guard off, so that these meet only ours.
  const serveUnguarded = () => {
    const folder = makeFolder(FILES);
    return { ...folder, ...serveDefinition({ ...directory(folder.root), allowDotSegments: true }) };
  };

  test.each([
    '../secret',
    'd/../../secret',
    '%2e%2e/secret',
    '..%2Fsecret',
    '..%5Csecret',
    '%252e%252e/secret',
    '../root-private/secret',
    '../root/d/a',
    'd/a%00',
    'to-file',
    'to-link',
    'to-sibling',
    'to-sibling/secret',
    'to-sibling/back/d/a',
    'd/to-parent/secret',
  ])('%s is not read', async (path) => {
    await expect(serveUnguarded().readUri(`file:///${path}`)).rejects.toMatchObject(NOT_FOUND);
  });

  test('an absolute path is not read, even one that is inside', async () => {
    const { at, read } = serveUnguarded();
    await expect(read(at('../secret'))).rejects.toMatchObject(NOT_FOUND);
    await expect(read(at('d/a'))).rejects.toMatchObject(NOT_FOUND);
  });

  test('nothing is listed or completed', async () => {
    const { at, names, entries, complete } = serveUnguarded();
    expect([await names(), await entries(''), await entries('d')]).toEqual([
      ['d/a'],
      ['d/'],
      ['a'],
    ]);
    for (const typed of ['../', '/', 'to', 'to-sibling/', 'd/../../', at('../')]) {
      expect(await complete(typed)).toEqual([]);
    }
  });

  test('a folder that turns into a link just before the file opens leads nowhere', async () => {
    const { at, write, read } = serve({ 'd/a': 'inside', '../outside/a': 'outside' });
    open.mockImplementationOnce((...args) => {
      renameSync(at('d'), at('moved'));
      write('d', link('../outside'));
      return open(...args);
    });
    await expect(read('d/a')).rejects.toMatchObject(NOT_FOUND);
  });
});

describe('links inside the root', () => {
  test('lead to their target, and a linked folder’s files are listed once', async () => {
    const { read, list, entries, complete } = serve({
      'v2/a': 'text',
      alias: link('v2/a'),
      latest: link('v2'),
    });
    expect((await read('alias')).text).toBe('text');
    expect((await read('latest/a')).text).toBe('text');
    expect(await list()).toMatchObject([
      { name: 'alias', size: 4 },
      { name: 'v2/a', size: 4 },
    ]);
    expect(await entries('')).toEqual(['alias', 'latest/', 'v2/']);
    expect(await complete('latest/')).toEqual(['latest/a']);
  });

  test('end when they loop or dangle', async () => {
    const { read, names } = serve({
      'd/a': 'text',
      'd/up': link('..'),
      ping: link('pong'),
      pong: link('ping'),
      dangling: link('nothing'),
    });
    expect(await names()).toEqual(['d/a']);
    expect((await read(`${'d/up/'.repeat(100)}d/a`)).text).toBe('text');
    await expect(read('ping')).rejects.toMatchObject(NOT_FOUND);
    await expect(read('dangling')).rejects.toMatchObject(NOT_FOUND);
  });

  test('work when the root is itself a link', async () => {
    const { at, write } = makeFolder({ a: 'text', '../current': link('root') });
    write('absolute', link(at('../current/a')));
    const { names, read } = serveDefinition(directory(at('../current')));
    expect(await names()).toEqual(['a', 'absolute']);
    expect((await read('absolute')).text).toBe('text');
  });
});
