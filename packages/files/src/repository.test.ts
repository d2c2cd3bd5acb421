import { chmodSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { asOrdinaryUser, makeFolder, NOT_FOUND, serve, serveDefinition } from './folder.fixture.ts';
import { gitIn } from './git.fixture.ts';
import { directory } from './index.ts';

const IN_REPOSITORY = {
  '../.git/HEAD': '',
  '../.gitignore': 'local.json',
  'local.json': '',
  a: '',
};

describe('the default gitignore', () => {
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
      ...serveDefinition(directory(at(start))),
    }));

    const isIgnored = (path) => {
      try {
        return git('check-ignore', path) !== '';
      } catch {
        return false;
      }
    };
    const agreesWithGit = async (texts) => {
      for (const [index, holder] of holders.entries()) write(holder, texts[index]);
      const untracked = git('ls-files', '-z', '--others', '--exclude-standard').split('\0');
      for (const { start, names } of served) {
        if (start !== '' && isIgnored(start.slice(0, -1))) continue;
        expect((await names()).map((name) => start + name).sort()).toEqual(
          leaves.filter((leaf) => leaf.startsWith(start) && untracked.includes(leaf)).sort(),
        );
      }
    };
    await fc.assert(fc.asyncProperty(fc.tuple(...holders.map(() => rules)), agreesWithGit), {
      seed: 1,
      numRuns: 60,
    });
  });

  test('holds for reads and completion, and reports nothing', async () => {
    const { read, complete, errors } = serve(IN_REPOSITORY);
    await expect(read('local.json')).rejects.toMatchObject(NOT_FOUND);
    expect(await complete('')).toEqual(['a']);
    expect(errors).toEqual([]);
  });

  test.each([
    ['above the top', { '.git/HEAD': '' }],
    ['outside any repository', {}],
  ])('reads no rules %s', async (_name, files) => {
    const { names } = serve({ ...files, '../.gitignore': 'a', a: '' });
    expect(await names()).toEqual(['a']);
  });

  test.each([
    [{ gitignore: true }, ['a']],
    [{ gitignore: 'folder' }, ['a', 'local.json']],
  ])('as %j shows %j', async (options, shown) =>
    expect(await serve(IN_REPOSITORY, options).names()).toEqual(shown),
  );

  test.each(['logs', 'logs/2026'])('serves %s, where Git ignores logs', async (folder) => {
    const { at } = makeFolder({
      '.git/HEAD': '',
      '.gitignore': 'logs/\n*.log',
      'logs/2026/.gitignore': '*.tmp',
      'logs/2026/a.log': '',
      'logs/2026/b.tmp': '',
    });
    const names = await serveDefinition(directory(at(folder))).names();
    expect(names).toEqual([expect.stringMatching(/a\.log$/)]);
  });

  test.each(['*.log', 'root/*', '20*/'])('refuses a folder that %s leaves empty', (rule) => {
    const files = { '../.git/HEAD': '', '../.gitignore': `x\n${rule}\n`, '2026/a.log': '' };
    const { root } = makeFolder({ ...files, '.gitkeep': '' });
    expect(() => directory(root)).toThrow(`such as 2026/a.log by the repository's rule "${rule}"`);
    expect(() => directory(root, { gitignore: 'folder' })).not.toThrow();
  });

  test.each([
    ['the default file', { '../home/.config/git/ignore': 'notes*' }],
    [
      'core.excludesFile',
      {
        '../home/.gitconfig': '[core]\r\n\texcludesFile = "~/my rules" # mine\r\n',
        '../home/my rules': 'notes*',
        '../home/.config/git/ignore': 'a',
      },
    ],
    [
      'settings that others include, where the last holds',
      {
        '../home/.gitconfig': '[core]\nexcludesfile = none\n[include]\npath = git/local',
        '../home/git/local':
          '[core] excludesfile = ~/rules\n[other]\nexcludesfile = none\n[include]\npath = local',
        '../home/rules': 'notes*',
      },
    ],
    [
      'GIT_CONFIG_GLOBAL',
      { '../own': '[core]\nexcludesfile = ../all', '../all': 'notes*' },
      '../own',
    ],
  ])('hides what the user ignores everywhere, in %s', async (_name, home, global) => {
    const files = { '.git/info/exclude': '!notes.txt', a: '', 'notes.md': '', 'notes.txt': '' };
    const { root, at } = makeFolder({ ...home, ...files });
    vi.stubEnv('HOME', at('../home')).stubEnv('XDG_CONFIG_HOME', '');
    vi.stubEnv('GIT_CONFIG_GLOBAL', global && at(global));
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await serveDefinition(directory(root)).names()).toEqual(['a', 'notes.txt']);
  });

  test.each([
    ['gitdir:~/work (1)/', true],
    ['gitdir:./work (1)/', true],
    ['gitdir:~/link/', true],
    ['gitdir:~/w[a-z]*/app/.git', true],
    ['gitdir:app/', true],
    ['gitdir/i:~/WORK (1)/', true],
    ['onbranch:fix/', true],
    ['hasconfig:remote.*.url:https://example.com/**', true],
    ['hasconfig:remote.*.url:git@example.com:*/**', true],
    ['gitdir:~/work (1)', false],
    ['gitdir:~/play/', false],
    ['gitdir:APP/', false],
    ['onbranch:fix', false],
    ['hasconfig:remote.*.url:https://example.com/*', false],
    ['unknown:**', false],
  ])('follows includeIf "%s" as Git does: %s', async (condition, holds) => {
    const { root, at } = makeFolder({
      '.gitconfig': `[core]\nexcludesFile = ~/usual\n[includeIf "${condition}"]\npath = special`,
      special: '[core]\nexcludesFile = ~/rules',
      usual: 'a',
      rules: 'b',
      'work (1)/app/a': '',
      'work (1)/app/b': '',
    });
    symlinkSync(at('work (1)'), at('link'));
    const app = at(condition.includes('link') ? 'link/app' : 'work (1)/app');
    const git = gitIn(app, { HOME: root, GIT_CONFIG_GLOBAL: undefined, PWD: app });
    git('init', '--initial-branch=fix/one');
    git('remote', 'add', 'one', 'https://example.com/team/app');
    git('remote', 'add', 'two', 'git@example.com:team/app');
    vi.stubEnv('HOME', root).stubEnv('XDG_CONFIG_HOME', '').stubEnv('GIT_CONFIG_GLOBAL', '');
    onTestFinished(() => vi.unstubAllEnvs());
    expect(git('check-ignore', 'a', 'b')).toBe(holds ? 'b\n' : 'a\n');
    expect(await serveDefinition(directory(app)).names()).toEqual([holds ? 'a' : 'b']);
  });

  test.each([
    ['d**/ab', ['dx/y/c', 'e/dab']],
    ['/d***/**/ab ', ['dx/y/c', 'e/dab']],
    ['/d**\n!/dx\n!/dx/y', ['e/dab']],
    ['d**\n!/dx', ['dx/ab', 'dx/y/ab', 'dx/y/c']],
    ['?**/ab', ['dab', 'dx/y/ab', 'dx/y/c', 'e/dab']],
  ])('hides what any version of Git ignores by %j', async (rules, shown) => {
    const paths = ['d/ab', 'dab', 'dx/ab', 'dx/y/ab', 'dx/y/c', 'e/dab'];
    const files = Object.fromEntries(paths.map((path) => [path, '']));
    const { root } = makeFolder({ ...files, '.gitignore': rules });
    gitIn(root)('init');
    expect(await serveDefinition(directory(root)).names()).toEqual(shown);
    const untracked = gitIn(root)('ls-files', '--others', '--exclude-standard').split('\n');
    expect(untracked).toEqual(expect.arrayContaining(shown));
  });

  test('serves a folder that is empty anyway', async () => {
    expect(await serve({ '../.git/HEAD': '', '../.gitignore': '*.log' }).names()).toEqual([]);
  });

  test.each(['../.gitignore', '../.git'])('refuses a folder if %s cannot be read', async (path) => {
    const { root, at } = makeFolder(IN_REPOSITORY);
    chmodSync(at('..'), 0o755);
    chmodSync(at(path), 0);
    await asOrdinaryUser(() =>
      expect(() => directory(root)).toThrow("its repository's ignore rules"),
    );
    chmodSync(at(path), 0o755);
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
    const names = (folder) => serveDefinition(directory(folder)).names();
    expect(await names(at('second'))).toEqual(['a']);
    expect(await names(root)).toEqual(['b', 'main/a', 'second/a']);
  });
});

test('a misspelt mode is refused', () => {
  expect(() => directory(makeFolder().root, { gitignore: 'repo' })).toThrow("or 'repository'");
});
