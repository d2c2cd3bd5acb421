import { existsSync, lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { markedEncoding } from './encodings.ts';
import { isAbsent, isDenied } from './faults.ts';
import { findExcludesFile } from './git-settings.ts';
import { type IgnoreRules, ignoringRule, rulesInside, seenFrom } from './gitignore.ts';
import { childOf } from './paths.ts';

export const GIT = '.git';
export const GITIGNORE = '.gitignore';

/** Stands for rules that cannot be read, since they might hide anything. */
const UNREADABLE = '# unreadable\n*';

const FILES_KEPT = 1000;
// A second change within one tick of the file system's clock leaves the same stamp. FAT's takes 2 s.
const COARSEST_TICK_MS = 2000;

/** Every request needs the rules, so a file is read again only when it has changed. */
const kept = new Map<string, { stamp: string; text: string }>();

/** Where `.git/info/exclude` is, and the file that `core.excludesFile` names. */
interface ExcludeFiles {
  readonly repository: string;
  readonly user: string;
}

let excludeFiles = { since: 0, byTop: new Map<string, ExcludeFiles | undefined>() };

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

/** The user's own rules and then `.git/info/exclude`, or `undefined` unless the folder is the top of a repository. */
export function readExclude(hostPath: string): string | undefined {
  if (!existsSync(join(hostPath, GIT))) return undefined;
  const files = excludeFilesOf(hostPath);
  if (!files) return UNREADABLE;
  const exclude = readRules(files.repository) ?? '';
  if (exclude === UNREADABLE) return UNREADABLE;
  // A service may have no home that it can read.
  const user = readRules(files.user) ?? '';
  return user === UNREADABLE ? exclude : `${user}\n${exclude}`;
}

/** Finding them is most of what the rules cost a read, and they seldom move, so that holds for a second. */
function excludeFilesOf(top: string): ExcludeFiles | undefined {
  const now = performance.now();
  if (now - excludeFiles.since > 1000) excludeFiles = { since: now, byTop: new Map() };
  if (!excludeFiles.byTop.has(top)) excludeFiles.byTop.set(top, findExcludeFiles(top));
  return excludeFiles.byTop.get(top);
}

function findExcludeFiles(top: string): ExcludeFiles | undefined {
  // In a submodule or a worktree, `.git` is a file that says where the real one is.
  const pointer = readRules(join(top, GIT))?.match(/^gitdir: (.+)/)?.[1];
  const own = resolve(top, pointer ?? GIT);
  const common = readRules(join(own, 'commondir'));
  if (common === UNREADABLE) return undefined;
  const shared = resolve(own, common?.trim() ?? '');
  const user = findExcludesFile({ own, shared }, readRules);
  return { repository: join(shared, 'info', 'exclude'), user: resolve(top, user) };
}

export function isUnreadable({ exclude, parents }: Repository): boolean {
  return exclude === UNREADABLE || parents.some(({ gitignore }) => gitignore === UNREADABLE);
}

/** The rules that a folder inherits. Whoever serves an ignored folder wants its files, so it has none. */
export function rulesFrom(repository: Repository | undefined): IgnoreRules {
  if (!repository) return [];
  if (isUnreadable(repository)) return rulesInside('', [], UNREADABLE);
  let folder = '';
  let rules = rulesInside(folder, [], undefined, repository.exclude);
  for (const { gitignore, next } of repository.parents) {
    rules = rulesInside(folder, rules, gitignore);
    folder = childOf(folder, next);
    if (ignoringRule(rules, folder, true)) return [];
  }
  return seenFrom(folder, rulesInside(folder, rules));
}

/** Like Git, this follows no link: it could lead outside. */
export function readGitignore(root: string, folder: string): string | undefined {
  return readRules(join(root, folder, GITIGNORE), lstatSync);
}

/** The text of one of Git's small files, or `undefined` if there is none. */
function readRules(file: string, stat = statSync): string | undefined {
  try {
    const stats = stat(file, { throwIfNoEntry: false });
    return stats?.isFile() ? textOf(file, stats) : undefined;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    if (isDenied(error)) return UNREADABLE;
    throw error;
  }
}

function textOf(file: string, { ino, size, mtimeMs, ctimeMs }: Stats): string {
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  const known = kept.get(file);
  if (known?.stamp === stamp) return known.text;

  const isSettled = Date.now() - ctimeMs > COARSEST_TICK_MS;
  const bytes = readFileSync(file);
  // Windows PowerShell's `>` writes UTF-16.
  const text = new TextDecoder(markedEncoding(bytes)).decode(bytes);
  if (kept.size === FILES_KEPT) kept.clear();
  if (isSettled) kept.set(file, { stamp, text });
  return text;
}
