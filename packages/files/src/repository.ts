import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type IgnoreRules, isIgnored, rulesInside, seenFrom } from './gitignore.ts';
import { childOf } from './paths.ts';
import { readGitignore, readRules } from './rule-files.ts';

export const GIT = '.git';

/** What a repository says about a folder, apart from the `.gitignore` files in and under it. */
export interface Repository {
  readonly exclude: string;
  /** The folders above, from the top down: each one's `.gitignore`, and the name of the next. */
  readonly parents: readonly { readonly gitignore: string | undefined; readonly next: string }[];
}

/** Reads the nearest repository that holds a folder, if there is one. */
export function readRepository(hostPath: string): Repository | undefined {
  const way: string[] = [];
  for (let folder = hostPath; ; folder = dirname(folder)) {
    const exclude = readExclude(folder);
    if (exclude !== undefined) {
      const parents = way.map((inner) => ({
        gitignore: readGitignore(dirname(inner), ''),
        next: basename(inner),
      }));
      return { exclude, parents };
    }
    if (folder === dirname(folder)) return undefined;
    way.unshift(folder);
  }
}

/** The text of `.git/info/exclude`, or `undefined` unless the folder is the top of a repository. */
export function readExclude(hostPath: string): string | undefined {
  const dotGit = join(hostPath, GIT);
  if (!existsSync(dotGit)) return undefined;
  // In a submodule or a worktree, `.git` is a file that says where the real one is.
  const pointer = readRules(dotGit)?.match(/^gitdir: (.+)/)?.[1];
  const own = resolve(hostPath, pointer ?? GIT);
  const shared = resolve(own, readRules(join(own, 'commondir'))?.trim() ?? '');
  return readRules(join(shared, 'info', 'exclude')) ?? '';
}

/** The rules that a folder inherits from its repository; `undefined` if they ignore all of it. */
export function rulesFrom(repository: Repository | undefined): IgnoreRules | undefined {
  if (!repository) return [];
  let folder = '';
  let rules = rulesInside(folder, [], undefined, repository.exclude);
  for (const { gitignore, next } of repository.parents) {
    rules = rulesInside(folder, rules, gitignore);
    folder = childOf(folder, next);
    if (isIgnored(rules, folder, true)) return undefined;
  }
  return seenFrom(folder, rulesInside(folder, rules));
}
