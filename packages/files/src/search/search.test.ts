import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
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

test.each(['a\\nb', '\\x00'])('%s, which only ripgrep refuses, is explained too', async (query) => {
  const [message] = await serveTools({ a: '' }).hits(query, { regex: true });
  expect(message).toMatch(/regular expression is not valid/);
});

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
