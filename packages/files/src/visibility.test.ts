import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { link, NOT_FOUND, serve } from './folder.fixture.ts';
import { gitIn } from './git.fixture.ts';

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

describe.each([
  ['a leading dot', '.caf\u00e9', {}, {}],
  ['.gitignore', 'caf\u00e9', { '.gitignore': 'cafe\u0301\n' }, {}],
  ['exclude', 'cafe\u0301', {}, { exclude: ['caf\u00e9'] }],
  ['include', 'caf\u00e9', {}, { include: ['d/shown', 'd/to-*', 'd/self'] }],
])('what is hidden by %s', (_name, name, extra, options) => {
  const files = {
    ...extra,
    'd/shown': '',
    [`d/${name}`]: 'secret',
    [`${name}/inner`]: 'secret',
    [`${name}/back`]: link('../d'),
    'd/self': link('.'),
    'd/to-file': link(name),
    'd/to-folder': link(`../${name}`),
    'd/to-inner': link(`../${name}/inner`),
  };

  test('is not listed or completed', async () => {
    const { names, entries, complete } = serve(files, options);
    expect(await names()).toEqual(['d/shown']);
    expect(await entries('')).toEqual(['d/']);
    expect(await entries('d/self')).toEqual(['self/', 'shown']);
    expect(await complete('d/')).toEqual(['d/self/', 'd/shown']);
    expect(await complete(`${name}/`)).toEqual([]);
  });

  test('is not read by any spelling or link', async () => {
    const { read } = serve(files, options);
    const paths = [name, name.normalize('NFC'), name.normalize('NFD')].flatMap((form) => [
      form,
      `${form}/inner`,
      `${form}/back/shown`,
      `d/${form}`,
      `d//${form}`,
      `d/${form}/`,
      `d/self/${form}`,
    ]);
    for (const path of [...paths, 'd/to-file', 'd/to-folder/inner', 'd/to-inner']) {
      await expect(read(path), path).rejects.toMatchObject(NOT_FOUND);
    }
  });
});

test('a hidden link to a visible file is hidden', async () => {
  const { names, read } = serve({
    '.gitignore': 'alias',
    a: '',
    alias: link('a'),
    '.b': link('a'),
  });
  expect(await names()).toEqual(['a']);
  await expect(read('alias')).rejects.toMatchObject(NOT_FOUND);
});

test('a glob also holds for a path through a link', async () => {
  const { entries } = serve(
    { ...empty('v2/a', 'v2/b'), latest: link('v2') },
    { exclude: ['latest/a'] },
  );
  expect(await entries('latest')).toEqual(['b']);
});

test.each([
  [{}, ['a.md', 'd/b.md', 'd/c.txt']],
  [{ dotfiles: true }, ['.cfg', '.gitignore', 'a.md', 'd/b.md', 'd/c.txt']],
  [{ gitignore: false }, ['a.md', 'd/b.md', 'd/c.txt', 'out.md']],
  [{ dotfiles: true, gitignore: false, include: ['.*'] }, ['.cfg', '.git/config', '.gitignore']],
  [{ include: ['*.md', '.cfg'] }, ['a.md', 'd/b.md']],
  [{ include: ['d'], exclude: ['*.md'] }, ['d/c.txt']],
])('the options %j show %j', async (options, expected) => {
  const files = empty('.cfg', '.env', '.git/config', 'a.md', 'd/b.md', 'd/c.txt', 'out.md');
  expect(await serve({ ...files, '.gitignore': 'out.md' }, options).names()).toEqual(expected);
});

describe('.gitignore', () => {
  test.each([
    ['CRLF and a mark', '\uFEFFa\r\n\r\n# c\r\nb  \r\n'],
    ['CR', 'a\rb\r'],
    ['UTF-16', Buffer.from('\uFEFFa\r\nb\r\n', 'utf16le')],
  ])('may be saved with %s', async (_name, text) => {
    expect(await serve({ '.gitignore': text, ...empty('a', 'b', 'c') }).names()).toEqual(['c']);
  });

  test('in a subfolder can bring a folder back', async () => {
    const { names } = serve({
      '.gitignore': 'build/\n*.log',
      'app/.gitignore': '!build/',
      ...empty('build/a', 'app/build/b', 'app/build/c.log', 'app/build/d/e'),
    });
    expect(await names()).toEqual(['app/build/b', 'app/build/d/e']);
  });

  test('is not read outside the root, or through a link', async () => {
    const files = { '../.gitignore': 'a', '.gitignore': link('../.gitignore'), a: '' };
    expect(await serve(files).names()).toEqual(['a']);
  });

  test('takes effect at once', async () => {
    const { write, names, read } = serve({ a: '' });
    expect(await names()).toEqual(['a']);
    write('.gitignore', 'a');
    await expect(read('a')).rejects.toMatchObject(NOT_FOUND);
  });

  test('that has long been as it is takes effect at once when it changes', async () => {
    const { write, names } = serve({ '.gitignore': 'a', a: '', b: '' });
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => vi.useRealTimers());
    expect(await names()).toEqual(['b']);
    write('.gitignore', 'b\n');
    expect(await names()).toEqual(['a']);
  });

  test('hides exactly what Git ignores', async () => {
    const folders = ['', 'a/', 'b/', 'a/a/', 'a/b/', 'a/b/a/', 'b/[c] d/'];
    const leaves = folders.flatMap((folder) =>
      ['x', 'y.log', 'Y.LOG'].map((name) => folder + name),
    );
    const pattern = fc
      .tuple(
        fc.constantFrom('', '', '!'),
        fc.constantFrom('', '', '/', '**/', 'a/', '*/'),
        fc.constantFrom('a', 'b', 'x', '*.log', '*', '?', '[ab]', '\\[c\\] d'),
        fc.constantFrom('', '', '/', '/**'),
      )
      .map((parts) => parts.join(''));
    const rules = fc.array(pattern, { maxLength: 3 }).map((lines) => lines.join('\n'));
    const holders = ['', 'a/', 'a/b/', 'b/'].map((folder) => `${folder}.gitignore`);
    const { root, write, names } = serve(empty(...leaves));
    const git = gitIn(root);
    git('init');

    const agreesWithGit = async (texts) => {
      for (const [index, holder] of holders.entries()) write(holder, texts[index]);
      const untracked = git('ls-files', '-z', '--others', '--exclude-standard').split('\0');
      expect((await names()).sort()).toEqual(
        leaves.filter((leaf) => untracked.includes(leaf)).sort(),
      );
    };
    await fc.assert(fc.asyncProperty(fc.tuple(...holders.map(() => rules)), agreesWithGit), {
      seed: 1,
      numRuns: 200,
    });
  });
});
