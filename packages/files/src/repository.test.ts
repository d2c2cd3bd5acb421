import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { makeFolder, NOT_FOUND, serve, serveDefinition } from './folder.fixture.ts';
import { gitIn } from './git.fixture.ts';
import { directory } from './index.ts';

const REPOSITORY = { gitignore: 'repository' };
const IN_REPOSITORY = { '../.git/HEAD': '', '../.gitignore': '*.pem', 'key.pem': '', a: '' };

describe("gitignore: 'repository'", () => {
  test('hides exactly what Git ignores, wherever the folder is', async () => {
    const folders = ['', 'a/', 'a/a/', 'a/[b]/', 'a/[b]/a/', 'a/[b]/a/b/'];
    const leaves = folders.flatMap((folder) => ['x', 'y.log'].map((name) => folder + name));
    const pattern = fc
      .tuple(
        fc.constantFrom('', '!'),
        fc.constantFrom('', '', '/', '**/', 'a/', '*/', 'a/*/'),
        fc.constantFrom('a', 'b', 'x', 'x', '*.log', '*.log', '*', '\\[b\\]'),
        fc.constantFrom('', '', '', '/', '/**'),
      )
      .map((parts) => parts.join(''));
    const rules = fc.array(pattern, { maxLength: 3 }).map((lines) => lines.join('\n'));
    const holders = ['', 'a/', 'a/[b]/', 'a/[b]/a/'].map((folder) => `${folder}.gitignore`);
    holders.push('.git/info/exclude');
    const { root, at, write } = makeFolder(Object.fromEntries(leaves.map((leaf) => [leaf, ''])));
    const git = gitIn(root);
    git('init');
    const served = ['', 'a/', 'a/[b]/', 'a/[b]/a/'].map((start) => ({
      start,
      ...serveDefinition(directory(at(start), REPOSITORY)),
    }));

    const agreesWithGit = async (texts) => {
      for (const [index, holder] of holders.entries()) write(holder, texts[index]);
      const untracked = git('ls-files', '-z', '--others', '--exclude-standard').split('\0');
      for (const { start, names } of served) {
        expect((await names()).map((name) => start + name).sort()).toEqual(
          leaves.filter((leaf) => leaf.startsWith(start) && untracked.includes(leaf)).sort(),
        );
      }
    };
    await fc.assert(fc.asyncProperty(fc.tuple(...holders.map(() => rules)), agreesWithGit), {
      seed: 1,
      numRuns: 100,
    });
  });

  test('holds for reads and completion, and reports nothing', async () => {
    const { read, complete, errors } = serve(IN_REPOSITORY, REPOSITORY);
    await expect(read('key.pem')).rejects.toMatchObject(NOT_FOUND);
    expect(await complete('')).toEqual(['a']);
    expect(errors).toEqual([]);
  });

  test.each([
    ['above the top', { '.git/HEAD': '' }],
    ['outside any repository', {}],
  ])('reads no rules %s', async (_name, files) => {
    const { names } = serve({ ...files, '../.gitignore': 'a', a: '' }, REPOSITORY);
    expect(await names()).toEqual(['a']);
  });

  test('finds the exclude file of a worktree, and of a repository under the root', async () => {
    const { root, at, write } = makeFolder({ 'main/a': '', 'main/b': '' });
    const git = gitIn(at('main'));
    git('init');
    git('add', 'a');
    git('commit', '-m', 'a');
    git('worktree', 'add', '../second');
    write('main/.git/info/exclude', 'b');
    write('second/b', '');
    write('b', '');
    const names = (folder) => serveDefinition(directory(folder, REPOSITORY)).names();
    expect(await names(at('second'))).toEqual(['a']);
    expect(await names(root)).toEqual(['b', 'main/a', 'second/a']);
  });
});

test('a misspelt mode is refused', () => {
  expect(() => directory(makeFolder().root, { gitignore: 'repo' })).toThrow("or 'repository'");
});
