import { chmodSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { asOrdinaryUser, makeFolder, NOT_FOUND, serveDefinition } from './folder.fixture.ts';
import { directory, idleExclusions } from './index.ts';

test('a root that is missing is an error at once', () => {
  const { at } = makeFolder({ file: '' });
  expect(() => directory(at('missing'))).toThrow(/missing": there is no such folder or file$/);
  expect(() => directory(at('file/a'))).toThrow(/a": it is not a folder or a file$/);
  expect(() => directory('')).toThrow('Name the folder to serve');
  expect(() => directory(undefined)).toThrow('Name the folder to serve');
});

test('so is a root that may not be read', async () => {
  const { root } = makeFolder();
  chmodSync(dirname(root), 0o755);
  chmodSync(root, 0o111);
  await asOrdinaryUser(() => expect(() => directory(root)).toThrow('no permission to read it'));
  chmodSync(root, 0o755);
});

test('the root may be a file URL, or the text of one', async () => {
  const url = pathToFileURL(makeFolder({ 'a b/c': '' }).at('a b'));
  expect(await serveDefinition(directory(url)).names()).toEqual(['c']);
  expect(await serveDefinition(directory(url.href)).names()).toEqual(['c']);
});

test('a glob that starts with the root’s own path is refused, unless that is also inside it', () => {
  const { root, at, write } = makeFolder();
  const message = "leave the folder's own path out";
  expect(() => directory(relative('.', root), { exclude: [at('drafts')] })).toThrow(message);
  const here = relative('.', import.meta.dirname);
  expect(() => directory(`./${here}/`, { exclude: [`${here}/drafts`] })).toThrow(message);
  write(`${root}/`, '');
  expect(() => directory(root, { exclude: [at('drafts')] })).not.toThrow();
});

test('a root that disappears serves nothing', async () => {
  const { root, remove } = makeFolder({ a: '' });
  const { names, read } = serveDefinition(directory(root));
  remove('');
  expect(await names()).toEqual([]);
  await expect(read('')).rejects.toMatchObject(NOT_FOUND);
});

test.each([
  [{ excludes: [] }, 'Unknown option excludes'],
  [{ exclude: '*.pem' }, 'exclude must be an array of globs'],
  [{ dotfiles: 'false' }, 'dotfiles must be true or false'],
  [{ maxFileSize: '1MB' }, 'maxFileSize must be a whole number of bytes, not 1MB'],
  [{ maxFileSize: -1 }, 'maxFileSize must be a whole number of bytes, not -1'],
  [{ exclude: ['.key'] }, 'For files that end so, write "*.key"'],
  [{ include: ['.md'] }, 'For files that end so, write "*.md"'],
  [{ reveal: ['.github,.vscode'] }, 'If you mean ".github" and ".vscode"'],
  [{ poll: '1s' }, 'poll must be true, false or a number of milliseconds, not 1s'],
  [{ encoding: ['latin1'] }, 'encoding must be a label, or labels by glob'],
  [{ encoding: { '*.csv': 'klingon' } }, '"klingon" encoding is not supported'],
  [{ encoding: 'klingon' }, '"klingon" encoding is not supported'],
])('the options %j are refused', (options, message) => {
  expect(() => directory(makeFolder().root, options)).toThrow(message);
});

test.each([
  ['docs://{+path}', 'template'],
  ['docs://v1/{+path}{?unused}', 'template'],
  ['file:///{path}', 'prefix'],
  ['file:///{+path}', 'prefix'],
])('%s serves with match: %s', async (template, match) => {
  const { root } = makeFolder({ 'C#/a%20b?': 'text' });
  const { list, readUri } = serveDefinition({ ...directory(root), match }, { template });
  const [{ uri }] = await list();
  expect((await readUri(uri)).text).toBe('text');
});

test.each([
  ['file:///{path}', 'template'],
  ['file://{/path*}', 'template'],
  ['file:///{+path:5}', 'template'],
  ['file:///{user}/{+path}', 'template'],
  ['file:///{path}/raw', 'prefix'],
])('%s is refused with match: %s', (template, match) => {
  const definition = { ...directory(makeFolder().root), match };
  expect(() => serveDefinition(definition, { template })).toThrow(
    `directory() cannot serve ${template}. It needs a variable "path" that can span "/"`,
  );
});

test.each(['file:///docs', 'file:///{+name}'])(
  '%s is refused for its lack of a path',
  (template) => {
    expect(() => serveDefinition(directory(makeFolder().root), { template })).toThrow(/variable/);
  },
);

test('an access rule that is spread onto it holds everywhere', async () => {
  const { root } = makeFolder({ open: '', closed: '' });
  const allowInstance = ({ params }) => params.path !== 'closed';
  const { names, read, entries, complete } = serveDefinition({ ...directory(root), allowInstance });
  expect([await names(), await entries(''), await complete('')].flat()).toEqual([
    'open',
    'open',
    'open',
  ]);
  await expect(read('closed')).rejects.toMatchObject(NOT_FOUND);
});

test('the exclusions that match nothing can be named', async () => {
  const { root } = makeFolder({ 'a/drafts/b.tmp': '', '.venv/': '', private: '' });
  const exclude = ['drafts', '*.tmp', '.venv', 'draft', './drafts', 'private/', '**/.key'];
  expect(await idleExclusions(root, { exclude })).toEqual(exclude.slice(3));
  expect(await idleExclusions(root, { convert: undefined })).toEqual([]);
});
