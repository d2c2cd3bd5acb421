import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { link, makeFolder } from '../folder.fixture.ts';
import { directory } from '../index.ts';
import { serveTools } from '../tools.fixture.ts';

test('paths and lines are found, by path', async () => {
  const { hits } = serveTools({
    'b/tea.md': 'x\r\nGreen TEA\r\n',
    'a b:1': 'tea',
    'tea.png': Buffer.from('\0tea'),
  });
  expect(await hits('tea')).toEqual([
    'a%20b:1:1: tea',
    'b/tea.md: b/tea.md',
    'b/tea.md:2: Green TEA',
    'tea.png: tea.png',
  ]);
  expect(await hits('TEA$', { regex: true })).toEqual(['b/tea.md:2: Green TEA']);
});

test.each(['-v', '--files', '$(id); `id`', '"', 'a\\b', '[', 'café'])(
  '%s is a query like any other',
  async (query) => {
    const line = `say ${query}`.normalize('NFD');
    expect(await serveTools({ a: `${line}\nother` }).hits(query)).toEqual([`a:1: ${line}`]);
  },
);

test.each(['\\(\\) {$', '\\Q>() {\\E', 'f\\<\\p{Lu}\\>', 'f{1,2}<.*[{]'])(
  '%s means what it does in RE2',
  async (query) => {
    expect(await serveTools({ a: 'f<T>() {' }).hits(query, { regex: true })).toEqual([
      'a:1: f<T>() {',
    ]);
  },
);

test('what is served is searched, whatever ripgrep would ignore', async () => {
  const names = [
    '.env',
    'a.log',
    'deep/er/b.pem',
    'kept',
    'node_modules/c',
    'odd [name]/d',
    '../outside',
  ];
  const files = {
    ...Object.fromEntries(names.map((name) => [name, 'tea'])),
    '.gitignore': '*.log\nnode_modules\nodd*\n{kept,x}',
    '.ignore': 'kept',
    '.rgignore': 'kept',
    out: link('../outside'),
    up: link('..'),
  };
  expect(await serveTools(files, { exclude: ['*.pem'] }).hits('tea')).toEqual(['kept:1: tea']);
  expect(await serveTools(files, { dotfiles: true, gitignore: false }).hits('tea')).toHaveLength(4);
});

test('other encodings are searched as text', async () => {
  const utf16 = serveTools({ a: Buffer.from('\uFEFFx\r\naño\r\n', 'utf16le') });
  const latin1 = serveTools({ a: Buffer.from('x\naño', 'latin1') }, { encoding: 'latin1' });
  for (const { hits } of [utf16, latin1]) expect(await hits('año')).toEqual(['a:2: año']);
});

test('one huge line is searched and trimmed, whatever maxFileSize is', async () => {
  const files = { a: `${'é'.repeat(4_000_000)}needle${'é'.repeat(500_000)}\nneedle` };
  expect(await serveTools(files).hits('needle')).toEqual([
    expect.stringMatching(/^a:1: …é{60}needleé{134}…$/),
    'a:2: needle',
  ]);
  expect(await serveTools(files, { maxFileSize: 1000 }).hits('needle')).toHaveLength(2);
});

test('each file is searched in its own encoding', async () => {
  const latin1 = Buffer.from('año', 'latin1');
  const files = { 'a.csv': latin1, 'b.md': 'año', 'c.csv': latin1, 'd.md': latin1 };
  const { hits } = serveTools(files, { encoding: { '*.csv': 'latin1' } });
  expect(await hits('año')).toEqual(['a.csv:1: año', 'b.md:1: año', 'c.csv:1: año']);
  expect(await hits('^a.o$', { regex: true, glob: 'd.md' })).toEqual(['d.md:1: a\uFFFDo']);
});

test('a match that is longer than the line that is kept is shown from its start', async () => {
  const { hits } = serveTools({ a: `${'é'.repeat(5000)}<${'y'.repeat(5000)}>` });
  expect(await hits('<y+>', { regex: true })).toEqual([`a:1: …<${'y'.repeat(199)}…`]);
});

describe.each([0, 20_000])('after %i lines and a run of NULs', (count) => {
  const files = {
    'a.log': `${'start\n'.repeat(count + 1)}${'\0'.repeat(4096)}\ntea again\n`,
    program: Buffer.from('\x7fELF\x02\0\0\0\0\0\0\x01\0 tea\n'),
    'b.dat': Buffer.from('head\0 tea\n'),
    'c.PNG': 'tea',
  };

  test.each([
    ['lines', `a.log:${count + 3}: tea again`],
    ['files', 'a.log: 1'],
    ['ranked', `a.log:${count + 3}: tea again`],
  ])('mode %s finds the rest of a log, and nothing in a binary', async (mode, hit) => {
    expect(await serveTools(files).hits('tea', { mode })).toEqual([hit]);
  });
});

test('a document gives no hit in its bytes, and is counted if the caller may see it', async () => {
  const files = {
    'a.pdf': '%PDF-1.4 (tea)',
    'b.DOCX': 'PK\x03\x04\0tea',
    '.c.pdf': '',
    'd.pdf': '',
  };
  const allowInstance = ({ params }) => params.path !== 'd.pdf';
  const { call } = serveTools(files, {}, { rules: { allowInstance } });
  expect((await call('search_resources', { query: 'tea' }))[0].text).toBe(
    'No hits. 2 documents could not be looked into: the server needs @mcp-resources/documents.',
  );
});

test.each([
  [{ glob: '*.PY' }, ['a.py', 'src/b.Py', 'x.py/c']],
  [{ glob: 'src/**' }, ['src/b.Py', 'src/d.md', 'src/e.png.md']],
  [{ glob: 'src', prefix: 'src/d' }, ['src/d.md']],
  [{ glob: 'top/*.{py,md}' }, ['a.py', 'x.py/c']],
  [{ glob: 'top' }, ['a.py', 'src/b.Py', 'src/d.md', 'src/e.png.md', 'x.py/c']],
])('passing %j on to ripgrep loses no file, and adds none', async (input, paths) => {
  const names = ['a.py', '.h.py', 'src/b.Py', 'src/d.md', 'src/e.png.md', 'x.py/c'];
  const files = Object.fromEntries(names.map((name) => [name, 'tea']));
  const { hits } = serveTools(files, {}, { template: 'file:///top/{+path}' });
  expect(await hits('tea', input)).toEqual(paths.map((path) => `top/${path}:1: tea`));
});

test('a ranking folds accents, splits names, and is not swayed by hidden files', async () => {
  const open = {
    'a.md': '# Menu\nLe cafe\u0301',
    'b.ts': 'brewCoffee()',
    'c.md': '备份数据',
    d: 'brew',
  };
  const hidden = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`no/${n}`, 'café']));
  const rank = (files, query) =>
    serveTools(files, { exclude: ['no'] }).hits(query, { mode: 'ranked' });
  const hits = await rank(open, 'brewing CAFÉS');
  expect(hits).toEqual(['a.md:2: Menu — Le cafe\u0301', 'b.ts:1: brewCoffee()', 'd:1: brew']);
  expect(await rank({ ...open, ...hidden }, 'brewing CAFÉS')).toEqual(hits);
  expect(await rank(open, '如何备份')).toEqual(['c.md:1: 备份数据']);
});

test('a search does not wait behind those of another folder', async () => {
  let release: (isAllowed: boolean) => void;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const slow = serveTools({ a: 'tea' }, {}, { rules: { allowInstance: () => held } });
  const waiting = Array.from({ length: 20 }, () => slow.hits('tea'));
  expect(await serveTools({ b: 'tea' }).hits('tea')).toEqual(['b:1: tea']);
  release(true);
  expect(await Promise.all(waiting)).toEqual(Array(20).fill(['a:1: tea']));
});

test('pages give every hit once, to many searches at a time', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [`d${n % 3}/f${n}`, 'tea\n'.repeat(3)]),
  );
  const { hits } = serveTools(files, {}, { resourceTools: { maxChars: 2000 } });
  for (const all of await Promise.all(Array.from({ length: 6 }, () => hits('tea')))) {
    expect([all.length, new Set(all).size]).toEqual([180, 180]);
  }
});

test('a prefix picks among folders, and within one', async () => {
  const { server, hits } = serveTools(
    { 'a/x': 'tea', 'ab/x': 'tea', b: 'tea' },
    {},
    { template: 'file:///code/{+path}' },
  );
  server.resource('file:///logs/{+path}', directory(makeFolder({ a: 'tea' }).root));
  expect(await hits('tea')).toHaveLength(4);
  expect(await hits('tea', { prefix: 'file:///l' })).toEqual(['logs/a:1: tea']);
  expect(await hits('tea', { prefix: 'file:///code/a' })).toEqual([
    'code/a/x:1: tea',
    'code/ab/x:1: tea',
  ]);
  expect(await hits('tea', { prefix: 'file:///code/a/' })).toEqual(['code/a/x:1: tea']);
  expect(await hits('tea', { prefix: 'file:///code/../' })).toEqual([]);
  expect(await hits('tea', { glob: 'ab/*' })).toEqual(['code/ab/x:1: tea']);
});

test('a folder that turns into a link during a search leads nowhere', async () => {
  const allowInstance = ({ params }) => {
    if (params.path === 'z' && !isSwapped) {
      isSwapped = true;
      renameSync(at('d'), at('moved'));
      write('d', link('../outside'));
    }
    return true;
  };
  let isSwapped = false;
  const files = { 'd/a': 'tea', '../outside/a': 'tea outside', z: 'tea' };
  const { at, write, hits } = serveTools(files, {}, { rules: { allowInstance } });
  expect(await hits('tea')).toEqual(['z:1: tea']);
});
