import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { asOrdinaryUser, link, NOT_FOUND, serve } from './folder.fixture.ts';

describe('names', () => {
  const AWKWARD = [
    'a b.txt',
    ' padded ',
    '100%.txt',
    'a%20b.txt',
    '%2e%2e',
    'a%2Fb',
    'C#/notes?.md',
    'a,b;c=d&e+f.txt',
    '[id]/{slug}(1).tsx',
    'caf\u00e9.txt',
    'cafe\u0301.txt',
    '🎉/👩‍👩‍👧.md',
    'back\\slash',
    'line\nbreak',
    '\uFFFD',
    '__proto__/constructor',
    'C:/a',
  ];

  test('every listed URI reads back', async () => {
    const { list, readUri } = serve(Object.fromEntries(AWKWARD.map((path) => [path, path])));
    const resources = await list();
    expect(resources.map(({ name }) => name).sort()).toEqual(AWKWARD.toSorted());
    for (const { uri, name } of resources) {
      expect(await readUri(uri)).toMatchObject({ uri, text: name });
      expect((await readUri(new URL(uri).href)).text).toBe(name);
    }
  });

  test('so does that of a random name', async () => {
    const character = fc.oneof(
      fc.constantFrom(...'%#?,[]{}+&=; .:@!\\e\u0301'),
      fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    );
    const names = fc
      .sample(fc.string({ unit: character }), { seed: 1, numRuns: 300 })
      .map((name, index) => `${index}${name.replace(/[/\0]/g, '')}x`);
    const { list, readUri } = serve(Object.fromEntries(names.map((name) => [name, name])));
    const contents = await Promise.all((await list()).map(({ uri }) => readUri(uri)));
    expect(contents.map(({ text }) => text).sort()).toEqual(names.sort());
  });

  test('a request in the other Unicode form finds the file, segment by segment', async () => {
    const { read } = serve({ 'an\u0303o/caf\u00e9': 'found' });
    expect((await read('a\u00f1o/caf\u00e9')).text).toBe('found');
    expect((await read('an\u0303o/cafe\u0301')).text).toBe('found');
  });

  test('so does a request for a name that is in neither form', async () => {
    const name = 'an\u0303o caf\u00e9';
    const { read } = serve({ [name]: 'found', [`.${name}`]: 'hidden' });
    expect((await read(name.normalize('NFC'))).text).toBe('found');
    expect((await read(name.normalize('NFD'))).text).toBe('found');
    await expect(read(`.${name.normalize()}`)).rejects.toMatchObject(NOT_FOUND);
  });

  test('a name that is not Unicode is left out everywhere', async () => {
    const { root, names, entries, complete } = serve({ a: '' });
    writeFileSync(Buffer.concat([Buffer.from(`${root}/caf`), Buffer.from([0xe9])]), '');
    expect([await names(), await entries(''), await complete('')]).toEqual([['a'], ['a'], ['a']]);
  });

  test.each(['missing', 'a/b', 'a/', 'x'.repeat(5000)])('%.20s is not found', async (path) => {
    await expect(serve({ a: '' }).read(path)).rejects.toMatchObject(NOT_FOUND);
  });
});

describe('content', () => {
  test.each(['', 'a\r\nb\r', 'añ🎉\uFFFD', 'a\uFEFF'])('the text %j is unchanged', async (text) => {
    expect((await serve({ a: text }).read('a')).text).toBe(text);
  });

  test('a byte order mark is no part of the text', async () => {
    expect((await serve({ a: '\uFEFF{}' }).read('a')).text).toBe('{}');
  });

  test.each([
    ['Latin-1', Buffer.from('café', 'latin1')],
    ['UTF-16', Buffer.from('text', 'utf16le')],
    ['a cut-off character', Buffer.from('añ').subarray(0, 2)],
    ['a late bad byte', Buffer.concat([Buffer.alloc(1_000_000, 'a'), Buffer.from([0xff])])],
    ['zeros', Buffer.alloc(4)],
  ])('%s goes out as a blob, byte for byte', async (_name, bytes) => {
    expect(await serve({ 'a.txt': bytes }).read('a.txt')).toEqual({
      uri: 'file:///a.txt',
      mimeType: 'text/plain',
      blob: bytes.toString('base64'),
    });
  });

  test.each([
    ['windows-1252', [0x80, 0x93, 0xe9], '€“é'],
    ['UTF-16LE', [0xff, 0xfe, 0x61, 0, 0xf1, 0], 'añ'],
    ['shift_jis', [0x93, 0xfa, 0x96, 0x7b], '日本'],
  ])('%s is decoded on request', async (encoding, bytes, text) => {
    expect((await serve({ a: Buffer.from(bytes) }, { encoding }).read('a')).text).toBe(text);
  });

  test.each([
    ['latin1', Buffer.from('\uFEFFaño')],
    ['latin1', Buffer.from('\uFEFF日本', 'utf16le')],
    ['utf-16', Buffer.from('\uFEFFaño', 'utf16le').swap16()],
  ])('under %s, a file with another encoding’s mark is a blob', async (encoding, bytes) => {
    expect((await serve({ a: bytes }, { encoding }).read('a')).blob).toBe(bytes.toString('base64'));
  });

  const BINARY = Buffer.from([0x47, 0xff, 0]);
  test.each([
    ['a.md', '', 'text/markdown', 'text/markdown'],
    ['A.PNG', BINARY, 'image/png', 'image/png'],
    ['a.ts', '', 'text/x-typescript', 'text/x-typescript'],
    ['a.rs', '', 'text/x-rust', 'text/x-rust'],
    ['a.PY', '', 'text/x-python', 'text/x-python'],
    ['board.dts', '', 'text/plain', 'text/plain'],
    ['Makefile', '', 'text/plain', 'text/plain'],
    ['png', '', 'text/plain', 'text/plain'],
    ['video.ts', BINARY, 'text/x-typescript', 'video/mp2t'],
    ['program', BINARY, 'text/plain', 'application/octet-stream'],
    ['a.unheard-of', '', 'application/octet-stream', 'text/plain'],
  ])('the MIME type of %s', async (name, content, listed, whenRead) => {
    const { list, read } = serve({ [name]: content });
    expect([(await list())[0].mimeType, (await read(name)).mimeType]).toEqual([listed, whenRead]);
  });
});

test('a folder gives its entries', async () => {
  const { at, read, readUri, entries } = serve({ 'd/a b.md': 'abc', 'd/sub/': '', 'd/.env': '' });
  utimesSync(at('d/a b.md'), 0, new Date('2025-01-02T03:04:05Z'));
  const { mimeType, text } = await read('d');
  expect(mimeType).toBe('application/json');
  expect(JSON.parse(text)).toEqual([
    {
      name: 'a b.md',
      uri: 'file:///d/a%20b.md',
      mimeType: 'text/markdown',
      size: 3,
      lastModified: '2025-01-02T03:04:05.000Z',
    },
    { name: 'sub/', uri: 'file:///d/sub/', mimeType: 'inode/directory' },
  ]);
  expect((await read('d/')).text).toBe(text);
  expect((await readUri('file:///d/sub/')).text).toBe('[]');
  expect(await entries('')).toEqual(['d/']);
});

test('a file over the limit gets an error with both sizes', async () => {
  const { at, read } = serve({ fits: '12345', over: '123456', huge: '' }, { maxFileSize: 5 });
  expect((await read('fits')).text).toBe('12345');
  await expect(read('over')).rejects.toMatchObject({
    message: 'over is too large to read: it has 6 bytes, and the limit is 5',
    data: { size: 6, maxFileSize: 5 },
  });
  // Sparse, and too large for any buffer, so an attempt to read it would fail in another way.
  truncateSync(at('huge'), 2 ** 36);
  await expect(read('huge')).rejects.toThrow('it has 68719476736 bytes');
});

test('a folder of too many entries gets an error', async () => {
  const { at, read } = serve({ a: '' });
  for (let index = 0; index < 25_000; index++) linkSync(at('a'), at(`${index}`));
  await expect(read('')).rejects.toThrow(
    'file:/// is too large to read: it has over 25000 entries',
  );
});

test('pipes and devices are not served', async () => {
  const { at, read, names, entries, complete } = serve({ a: '', alias: link('pipe') });
  execFileSync('mkfifo', [at('pipe'), at('.gitignore')]);
  await expect(read('pipe')).rejects.toMatchObject(NOT_FOUND);
  await expect(read('alias')).rejects.toMatchObject(NOT_FOUND);
  expect([await names(), await entries(''), await complete('')]).toEqual([['a'], ['a'], ['a']]);
});

test('what may not be read fails no list, and its error shows no path of the host', async () => {
  const files = {
    a: '',
    'closed/b': '',
    locked: '',
    'ruled/.gitignore': 'x',
    'ruled/c': '',
    z: '',
  };
  const { root, at, read, names, complete, errors } = serve(files);
  chmodSync(dirname(root), 0o755);
  const closed = ['closed', 'locked', 'ruled/.gitignore'].map(at);
  for (const path of closed) chmodSync(path, 0);
  try {
    await asOrdinaryUser(async () => {
      expect(await names()).toEqual(['a', 'locked', 'z']);
      expect(await complete('closed/')).toEqual([]);
      await expect(read('locked')).rejects.toThrow(/^No permission to read file:\/\/\/locked$/);
      await expect(read('closed')).rejects.toThrow(/^No permission to read file:\/\/\/closed$/);
      await expect(read('closed/b')).rejects.toMatchObject(NOT_FOUND);
      await expect(read('ruled/c')).rejects.toMatchObject(NOT_FOUND);
    });
  } finally {
    for (const path of closed) chmodSync(path, 0o755);
  }
  expect(errors).toEqual([]);
});
