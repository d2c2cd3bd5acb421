import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { connectInMemory } from '@mcp-resources/server/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { link, makeFolder, NOT_FOUND, serve, serveDefinition } from './folder.fixture.ts';
import { directory, openFolder } from './index.ts';
import { LIST, listen } from './listener.fixture.ts';

describe.each(['current/docs', 'site'])('a root that a deploy swaps, named as %s', (root) => {
  function deployed() {
    const folder = makeFolder({
      'v1/docs/a': 'one',
      'v1/docs/old': '',
      'v2/docs/a': 'two',
      'v2/docs/new': '',
      current: link('v1'),
      site: link('current/docs'),
    });
    const swap = () => {
      folder.write('next', link('v2'));
      fs.renameSync(folder.at('next'), folder.at('current'));
    };
    return { ...folder, swap, ...serveDefinition(directory(folder.at(root))) };
  }

  test('serves the new release at once, and nothing while the link is gone', async () => {
    const { swap, read, names, remove } = deployed();
    expect((await read('a')).text).toBe('one');
    swap();
    expect([(await read('a')).text, await names()]).toEqual(['two', ['a', 'new']]);
    remove('current');
    expect(await names()).toEqual([]);
  });

  test('tells subscribers, and watches the new release', async () => {
    const { swap, server, write, errors } = deployed();
    const { after } = await listen(server, ['a', 'old', 'new', 'absent']);
    expect(await after(swap, 'a', 'old', 'new', LIST)).not.toContain('absent');
    await after(() => write('v2/docs/added', ''), LIST);
    expect(errors).toEqual([]);
  });
});

describe('a root that is a file', () => {
  const FILES = {
    '.git/HEAD': '',
    '.gitignore': '*.md',
    'a.md': 'text',
    b: 'text',
    'd/a.md': 'text',
  };

  test.each(['a.md', '.gitignore'])('is served alone, even as %s', async (name) => {
    const definition = directory(makeFolder(FILES).at(name));
    const { names, entries, read, server } = serveDefinition(definition, { resourceTools: {} });
    expect([await names(), await entries('')]).toEqual([[name], [name]]);
    expect((await read(name)).text).toBe(FILES[name]);
    for (const path of ['b', 'd', 'd/a.md']) {
      await expect(read(path)).rejects.toMatchObject(NOT_FOUND);
    }
    const search = { name: 'search_resources', arguments: { query: FILES[name] } };
    const { content } = await connectInMemory(server).request('tools/call', search);
    expect(content[0].text).toBe(`file:///${name}:1: ${FILES[name]}`);
  });

  test('is followed when an editor saves it by rename', async () => {
    const { at, write } = makeFolder(FILES);
    const { server } = serveDefinition(directory(at('a.md')));
    const { after } = await listen(server, ['a.md', 'b']);
    const save = () => [write('b', 'new'), fs.renameSync(at('b'), at('a.md'))];
    expect(await after(save, 'a.md')).not.toContain('b');
  });

  test('is no folder to build on', () => {
    expect(() => openFolder(makeFolder(FILES).at('b'))).toThrow('it is not a folder');
  });
});

test('a drive on which the system cannot resolve paths is served, under the same rules', async () => {
  const fail = () => {
    throw Object.assign(new Error('illegal operation on a directory'), { code: 'EISDIR' });
  };
  vi.spyOn(fs.realpathSync, 'native').mockImplementation(fail);
  vi.spyOn(fs.promises, 'realpath').mockImplementation(async () => fail());
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  const files = { 'd/a': 'text', in: link('d/a'), '../secret': '', out: link('../secret') };
  const { names, read, server, write, errors } = serve(files);
  expect([await names(), (await read('in')).text]).toEqual([['d/a', 'in'], 'text']);
  await expect(read('out')).rejects.toMatchObject(NOT_FOUND);
  const { after } = await listen(server, ['d/a']);
  await after(() => write('d/b', ''), LIST);
  expect(errors).toEqual([]);
});
