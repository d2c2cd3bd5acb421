import { type IgnoreRules, isIgnored, readGitignore, rulesInside } from './gitignore.ts';
import type { Settings } from './options.ts';
import { isPlainName, nameOf, parentOf } from './paths.ts';

/**
 * Decides what is hidden, for reading, listing, completing and watching alike. It reads each
 * `.gitignore` once, so a new one is needed to see a change in them.
 */
export class Visibility {
  readonly #settings: Settings;
  /** By folder. A hidden folder has `undefined`. */
  readonly #rules = new Map<string, IgnoreRules | undefined>();
  readonly #gitignores = new Map<string, string | undefined>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Whether a path with no link among its folders is served. */
  shows(path: string, isFolder: boolean): boolean {
    if (path === '') return true;
    const rules = this.#rulesIn(parentOf(path));
    return !!rules && this.allowsSpelling(path, isFolder) && !isIgnored(rules, path, isFolder);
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

  /** Frees what is kept about a folder that is gone. */
  forget(folder: string): void {
    this.#rules.delete(folder);
    this.#gitignores.delete(folder);
  }

  /** Whether a `.gitignore` has changed since it was read. */
  isOutdated(): boolean {
    const { root } = this.#settings;
    return [...this.#gitignores].some(([folder, text]) => readGitignore(root, folder) !== text);
  }

  #rulesIn(folder: string): IgnoreRules | undefined {
    if (!this.#rules.has(folder)) this.#rules.set(folder, this.#loadRules(folder));
    return this.#rules.get(folder);
  }

  #loadRules(folder: string): IgnoreRules | undefined {
    const { root, gitignore } = this.#settings;
    if (!this.shows(folder, true)) return undefined;
    const outer = folder === '' ? [] : (this.#rulesIn(parentOf(folder)) ?? []);
    if (gitignore) this.#gitignores.set(folder, readGitignore(root, folder));
    return rulesInside(folder, outer, this.#gitignores.get(folder));
  }
}
