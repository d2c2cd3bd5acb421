import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type IgnoreRules, isIgnored, rulesInside } from './gitignore.ts';
import type { Settings } from './options.ts';
import { isPlainName, nameOf, parentOf } from './paths.ts';
import { readExclude, readRepository, rulesFrom } from './repository.ts';
import { readGitignore } from './rule-files.ts';

/**
 * Decides what is hidden, for reading, listing, completing and watching alike. It reads each
 * `.gitignore` once, so a new one is needed to see a change in them.
 */
export class Visibility {
  readonly #settings: Settings;
  /** By folder. A hidden folder has `undefined`. */
  readonly #rules = new Map<string, IgnoreRules | undefined>();
  /** By folder: whether the rules that came from its repository are still as they were read. */
  readonly #repositoryChecks = new Map<string, () => boolean>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Whether a path with no link among its folders is served. */
  shows(path: string, isFolder: boolean): boolean {
    if (path === '') return true;
    const rules = this.#rulesIn(parentOf(path));
    if (!rules || !this.allowsSpelling(path, isFolder) || isIgnored(rules, path, isFolder)) {
      return false;
    }
    if (!isFolder) this.#warnIfGitIgnores(path);
    return true;
  }

  /** The part of `shows` that needs no disk, and so also holds for a path through a link. */
  allowsSpelling(path: string, isFolder: boolean): boolean {
    const { dotfiles, gitignore, include, exclude } = this.#settings;
    const name = nameOf(path);
    if (!isPlainName(name)) return false;
    if (name.startsWith('.') && (!dotfiles || (gitignore && name.toLowerCase() === '.git'))) {
      return false;
    }
    if (exclude.covers(path, isFolder)) return false;
    return include.isEmpty || (isFolder ? include.reachesInto(path) : include.covers(path, false));
  }

  /** Reads a folder's rules anew. The folders under it keep the old ones until their turn. */
  refresh(folder: string): void {
    this.forget(folder);
    this.#rulesIn(folder);
  }

  /** Frees what is kept about a folder that is gone. */
  forget(folder: string): void {
    this.#rules.delete(folder);
    this.#repositoryChecks.delete(folder);
  }

  /** The folders whose rules have changed above the root or in `.git`, where nothing is watched. */
  outdatedFolders(): string[] {
    return [...this.#repositoryChecks].flatMap(([folder, isSame]) => (isSame() ? [] : [folder]));
  }

  #rulesIn(folder: string): IgnoreRules | undefined {
    if (!this.#rules.has(folder)) this.#rules.set(folder, this.#loadRules(folder));
    return this.#rules.get(folder);
  }

  #loadRules(folder: string): IgnoreRules | undefined {
    const { root, gitignore } = this.#settings;
    if (!this.shows(folder, true)) return undefined;
    if (!gitignore) return [];
    const outer = folder === '' ? this.#rulesAboveRoot() : this.#rulesIn(parentOf(folder));
    return outer && rulesInside(folder, outer, readGitignore(root, folder), this.#exclude(folder));
  }

  #rulesAboveRoot(): IgnoreRules | undefined {
    const { root, gitignore } = this.#settings;
    if (gitignore !== 'repository') return [];
    const repository = readRepository(root);
    this.#repositoryChecks.set('', () => isDeepStrictEqual(readRepository(root), repository));
    return rulesFrom(repository);
  }

  /** The `.git/info/exclude` of a repository that lies under the root. */
  #exclude(folder: string): string | undefined {
    const { root, gitignore } = this.#settings;
    if (gitignore !== 'repository' || folder === '') return undefined;
    const read = () => readExclude(join(root, folder));
    const exclude = read();
    if (exclude !== undefined) this.#repositoryChecks.set(folder, () => read() === exclude);
    return exclude;
  }

  #warnIfGitIgnores(path: string): void {
    const { gitWarning } = this.#settings;
    if (!gitWarning?.suspects(path)) return;
    const asGit = { ...this.#settings, gitignore: 'repository', gitWarning: undefined } as const;
    if (!new Visibility(asGit).shows(path, false)) gitWarning.give(path);
  }
}
