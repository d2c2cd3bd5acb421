import { pack } from '@mcp-resources/protocol/wire';
import { describe, expect, test } from 'vitest';
import { modern } from '../../server.fixture.ts';
import { forModel, textsOf } from './model.fixture.ts';

function files(paths, tools = {}, options?) {
  const model = forModel(tools, options);
  model.server.resource('file:///{+path}', {
    name: 'Files',
    localRoots: ['/home/ana/repo'],
    list: () => paths.map((path) => ({ params: { path }, name: path })),
    read: ({ path }) => (paths.includes(path) ? `in ${path}` : null),
  });
  const list = async (input) => textsOf(await model.call('list_resources', input));
  const tree = async (input) => (await list(input))[0].replace(/^Templates.*?\n\n/s, '');
  return { ...model, list, tree };
}

const REPO = ['README.md', 'docs/a/b/deep.md', 'src/a.ts', 'src/lib/b.ts', 'src/lib/c.js'];
const many = (count, folder = '') => Array.from({ length: count }, (_, n) => `${folder}é ${n}.txt`);

test('the list is the templates, and then a tree', async () => {
  expect(await files(REPO).list({})).toEqual([
    `Templates, to fill in:
file:///{+path} - Files

file:///
README.md
docs/a/b/deep.md
src/
  a.ts
  lib/
    b.ts
    c.js`,
  ]);
});

test.each([
  [{ depth: 1 }, 'file:///\nREADME.md\ndocs/a/b/deep.md\nsrc/ (3)'],
  [{ prefix: 'file:///src/', depth: '1' }, 'file:///src/\na.ts\nlib/ (2)'],
  [{ prefix: 'src', depth: 1 }, 'file:///src/\na.ts\nlib/ (2)'],
  [{ prefix: '.\\src\\lib' }, 'file:///src/lib/\nb.ts\nc.js'],
  [{ prefix: '/home/ana/repo/src/lib/' }, 'file:///src/lib/\nb.ts\nc.js'],
  [{ prefix: 'FILE:///home/ana/repo/src/lib/' }, 'file:///src/lib/\nb.ts\nc.js'],
  [{ prefix: '.', glob: '*.js' }, 'file:///src/lib/c.js'],
  [{ glob: '/home/ana/repo/src/*.ts' }, 'file:///src/a.ts'],
  [{ glob: '*.py' }, 'Nothing is listed there.'],
  [{ depth: 0 }, 'depth must be 1 or more.'],
  [{ cursor: 'page 2' }, expect.stringContaining('Invalid cursor')],
])('%j gives %j', async (input, expected) => {
  expect(await files(REPO).tree(input)).toEqual(expected);
});

test('all that fits is opened, and the rest shows its count', async () => {
  const [text, last] = await files([...many(300, 'big/'), ...REPO], { maxChars: 1000 }).list({});
  expect(text).toMatch(/^big\/ \(300\)$.*^ {4}c\.js$/ms);
  expect(last).toContain('closed');
});

test('each name joins with its heading into a URI that reads', async () => {
  const names = ['C# notes.txt', 'what?.txt', '100%.txt', 'a [b].md', '日本.txt', 'a\nb', ' c '];
  const { tree, first } = files(names);
  const [heading, ...lines] = (await tree({})).split('\n');
  const texts = lines.map((line) => first('read_resource', { uri: heading + line }));
  expect(await Promise.all(texts)).toEqual(names.map((name) => `in ${name}`));
});

test('names and descriptions stand beside URIs that do not say them', async () => {
  const { server, first } = forModel({ maxChars: 1000 });
  server.resource('x://a', { name: 'Config', description: 'd\n'.repeat(5000), read: () => '' });
  expect(await first('list_resources', {})).toMatch(/^x:\/\/a - Config: [d ]+…$/);
});

test('a closed folder with one described file is known by it', async () => {
  const { server, first } = forModel();
  const list = () => [
    { uri: 's://tea/SKILL.md', name: 'SKILL.md', description: 'Brews tea' },
    { uri: 's://tea/times.md', name: 'times.md' },
  ];
  server.resource('s://{+path}', { name: 'Skills', list, read: () => '' });
  expect(await first('list_resources', { depth: 1 })).toContain(
    's://tea/ (2) SKILL.md - Brews tea',
  );
});

describe('a level that does not fit', () => {
  const linesOf = (pages) =>
    pages
      .flatMap((page) => page.split('\n'))
      .map((line) => /é \d+\.txt$/.exec(line)?.[0])
      .filter(Boolean);

  test('comes in pages that give everything once', async () => {
    const pages = await files(many(400), { maxChars: 1000 }, { pageSize: 25 }).follow(
      'list_resources',
      {},
    );
    expect([pages.length > 3, linesOf(pages)]).toEqual([true, many(400)]);
  });

  test.each(['file:///é 1', 'file:///%C3%A9%201', 'e\u0301 1'])('keeps to %s', async (prefix) => {
    const { follow } = files(many(200), { maxChars: 1000 }, { pageSize: 30 });
    expect(linesOf(await follow('list_resources', { prefix }))).toEqual(
      many(200).filter((name) => name.startsWith('é 1')),
    );
  });

  test('has no gap where a file goes between pages', async () => {
    const paths = many(200);
    const { list } = files(paths, { maxChars: 1000 });
    const [text, more] = await list({});
    const next = paths[linesOf([text]).length];
    paths.shift();
    expect(linesOf(await list(JSON.parse(/\{.*/.exec(more))))[0]).toBe(next);
  });

  test('names an entry whose URI would fill a page', async () => {
    const { tree } = files(['a', 'x'.repeat(2000), 'z'], { maxChars: 1000 });
    expect(await tree({})).toMatch(/^file:\/\/\/\na\n\(too long to list: x+…\)\nz$/);
  });
});

test.each([
  [1, (cursor) => [1, cursor, null]],
  [2, (cursor) => [2, [cursor, 0, 0], null, 'file:///src/']],
])('a cursor of format %i still opens', async (_, fields) => {
  const { server, tree } = files(REPO, {}, { pageSize: 4 });
  const { nextCursor } = await modern(server)('resources/list');
  expect(await tree({ cursor: pack(fields(nextCursor)) })).toBe('file:///src/lib/c.js');
});
