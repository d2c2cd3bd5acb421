import { appendFileSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { link, makeFolder, serveDefinition } from './folder.fixture.ts';
import { directory } from './index.ts';
import { serveTools } from './tools.fixture.ts';

const UTF16 = Buffer.from('\uFEFFaño\r\n', 'utf16le');
const HALF_WRITTEN = Buffer.from('paid 5 €').subarray(0, -1);

describe.each([[{}], [true]])('with resourceTools: %j', (resourceTools) => {
  test.each([
    [UTF16, 'año\r\n'],
    [HALF_WRITTEN, 'paid 5 \uFFFD'],
  ])('a model gets text where a read gives the exact bytes: %#', async (bytes, text) => {
    const { part, read } = serveTools({ a: bytes }, {}, { resourceTools });
    expect(await part('a')).toBe(text);
    expect((await read('a')).blob).toBe(bytes.toString('base64'));
  });

  test.each(['café', 'café au lait'])('%s in another encoding names the option', async (text) => {
    const files = { 'a.txt': Buffer.from(text, 'latin1') };
    const blocks = await serveTools(files, {}, { resourceTools }).call('read_resource', {
      uri: 'a.txt',
    });
    expect(blocks.map((block) => block.text)).toEqual([
      text.replace('é', '\uFFFD'),
      expect.stringMatching(/not utf-8.*encoding option/),
    ]);
    expect(await serveTools(files, { encoding: 'latin1' }, { resourceTools }).part('a.txt')).toBe(
      text,
    );
  });
});

test('maxFileSize bounds only a whole read', async () => {
  const { part, read } = serveTools({ a: '123456' }, { maxFileSize: 5 });
  expect(await part('a')).toBe('123456');
  await expect(read('a')).rejects.toThrow('it has 6 bytes, and the limit is 5');
});

test('the start and the end of a file far over the default size can be read', async () => {
  const { at, part, read } = serveTools({ log: 'first\n'.repeat(9000) });
  truncateSync(at('log'), 2 ** 36);
  appendFileSync(at('log'), '\nlast but one\nlast\n');
  expect(await part('log', { lines: 1 })).toBe('first\n');
  expect(await part('log', { startLine: -2 })).toBe('last but one\nlast\n');
  await expect(read('log')).rejects.toThrow('too large');
});

test('an image comes whole, and a large archive in words', async () => {
  const photo = Buffer.concat([Buffer.from([0xff, 0xd8, 0xff])], 50_000);
  const { at, call, part } = serveTools({ 'photo.png': photo, 'a.zip': 'PK' });
  truncateSync(at('a.zip'), 2 ** 30);
  expect(await call('read_resource', { uri: 'file:///photo.png' })).toEqual([
    { type: 'image', mimeType: 'image/jpeg', data: photo.toString('base64') },
  ]);
  expect(await part('a.zip')).toContain('(application/zip, 1073741824 bytes) is binary');
});

test('a folder is read as its tree, and a prefix lists only its files', async () => {
  const { part, call } = serveTools({ a: '', 'd/b': '', 'd/e/c': '', dd: '' });
  expect(await part('d')).toBe('file:///d/\nb\ne/c');
  const [{ text }] = await call('list_resources', { prefix: 'file:///d/' });
  expect(text).toMatch(/\n\nfile:\/\/\/d\/\nb\ne\/c$/);
});

test('a read of one’s own is all that a model gets', async () => {
  const { part, hits } = serveTools(
    { a: 'secret', 'secret.md': '' },
    {},
    { rules: { read: () => 'clean' } },
  );
  expect(await part('a', { startLine: -1 })).toBe('clean');
  expect(await hits('secret')).toEqual(['secret.md: secret.md']);
});

test.each(['a.dot', 'id.pub', 'a.mmd', 'phpunit.xml.dist', 'a.dump'])(
  '%s has a text type when it is text',
  async (name) => {
    const { read } = serveDefinition(directory(makeFolder({ [name]: 'text' }).root));
    expect((await read(name)).mimeType).toMatch(/^text\//);
  },
);

test('each file is read in the encoding of the first glob that fits', async () => {
  const { read, part } = serveTools(
    { 'a.csv': Buffer.from('café', 'latin1'), 'jp/b.csv': Buffer.from([0x93, 0xfa]), 'c.md': 'é' },
    { encoding: { 'jp/': 'shift_jis', '*.csv': 'latin1' } },
  );
  for (const [path, text] of Object.entries({ 'a.csv': 'café', 'jp/b.csv': '日', 'c.md': 'é' })) {
    expect([(await read(path)).text, await part(path)]).toEqual([text, text]);
  }
});

test.each([
  ['a.PDF', 'application/pdf'],
  ['a.docx', 'application/vnd.openxmlformats-officedocument.wordprocessingml.document'],
  ['a.pptx', 'application/vnd.openxmlformats-officedocument.presentationml.presentation'],
  ['a.xlsx', 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
  ['a.xls', 'application/vnd.ms-excel'],
  ['a.odt', 'application/vnd.oasis.opendocument.text'],
  ['a.ods', 'application/vnd.oasis.opendocument.spreadsheet'],
  ['a.odp', 'application/vnd.oasis.opendocument.presentation'],
  ['a.epub', 'application/epub+zip'],
  ['a.htm', 'text/html'],
  ['a.ipynb', 'application/x-ipynb+json'],
  ['a.zip', 'application/zip'],
])('%s is listed and read as %s', async (name, mimeType) => {
  const { list, read } = serveDefinition(directory(makeFolder({ [name]: 'text' }).root));
  expect([...(await list()), await read(name)]).toMatchObject([{ mimeType }, { mimeType }]);
});

test('a linked folder reads as its tree, and the links in it are not entered', async () => {
  const { part } = serveTools({
    'v2/a': '',
    'v2/d/b': '',
    'v2/loop': link('.'),
    latest: link('v2'),
  });
  expect((await part('latest')).split(/\s+/)).toEqual(['file:///latest/', 'a', 'd/b']);
});
