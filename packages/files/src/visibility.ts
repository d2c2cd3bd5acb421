import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { holdsCredentials } from './credentials.ts';
import { type IgnoreRules, ignoringRule, rulesInside } from './gitignore.ts';
import type { Settings } from './options.ts';
import { isPlainName, nameOf, parentOf } from './paths.ts';
import { GIT, readExclude, readGitignore, readRepository, rulesFrom } from './repository.ts';

/** What holds for the entries of a folder that is shown. */
interface Inside {
  readonly rules: IgnoreRules;
  /** The folder is hidden, and shown only as the way to something that `reveal` names. */
  readonly isPassage: boolean;
}

/**
 * Decides what is hidden, for reading, listing, searching and watching alike. It reads each
 * `.gitignore` once, so a new one is needed to see a change in them.
 */
export class Visibility {
  readonly #settings: Settings;
  /** By folder. A hidden folder has `undefined`. */
  readonly #folders = new Map<string, Inside | undefined>();
  /** By folder: whether the rules that came from its repository are still as they were read. */
  readonly #repositoryChecks = new Map<string, () => boolean>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Whether a path with no link among its folders is served. */
  shows(path: string, isFolder: boolean): boolean {
    if (path === '') return true;
    const parent = this.#inside(parentOf(path));
    if (!parent || !this.allowsSpelling(path, isFolder)) return false;
    const { reveal } = this.#settings;
    if (!parent.isPassage && !ignoringRule(parent.rules, path, isFolder)) return true;
    if (this.#isRevealed(path, isFolder)) return true;
    return (
      isFolder && (reveal.passesThrough(path) || (parent.isPassage && reveal.startsAbove(path)))
    );
  }

  /** The part of `shows` that needs no disk, and so also holds for a path through a link. */
  allowsSpelling(path: string, isFolder: boolean): boolean {
    const { only, dotfiles, gitignore, include, exclude, reveal } = this.#settings;
    const name = nameOf(path);
    if (!isPlainName(name) || exclude.covers(path, isFolder)) return false;
    if (only !== undefined) {
      if (isFolder || path !== only) return false;
    } else if (name.toLowerCase() === GIT) {
      if (gitignore || !dotfiles) return false;
    } else if (this.#hasHiddenName(path, isFolder) && !this.#isRevealed(path, isFolder)) {
      if (!(isFolder && reveal.passesThrough(path))) return false;
    }
    return include.isEmpty || (isFolder ? include.reachesInto(path) : include.covers(path, false));
  }

  /** The rule by which Git ignores an entry of a folder that is shown, if it does. */
  gitRuleFor(path: string, isFolder: boolean): string | undefined {
    return ignoringRule(this.#inside(parentOf(path))?.rules ?? [], path, isFolder);
  }

  /** Reads a folder's rules anew. The folders under it keep the old ones until their turn. */
  refresh(folder: string): void {
    this.forget(folder);
    this.#inside(folder);
  }

  /** Frees what is kept about a folder that is gone. */
  forget(folder: string): void {
    this.#folders.delete(folder);
    this.#repositoryChecks.delete(folder);
  }

  /** The folders whose rules have changed above the root or in `.git`, where nothing is watched. */
  outdatedFolders(): string[] {
    return [...this.#repositoryChecks].flatMap(([folder, isSame]) => (isSame() ? [] : [folder]));
  }

  #hasHiddenName(path: string, isFolder: boolean): boolean {
    const name = nameOf(path);
    return (name.startsWith('.') && !this.#settings.dotfiles) || holdsCredentials(name, isFolder);
  }

  /** `test/*` brings back what Git ignores there, but a key takes a glob such as `test/*.pem`. */
  #isRevealed(path: string, isFolder: boolean): boolean {
    const { reveal } = this.#settings;
    return !reveal.isEmpty && reveal.names(path, isFolder, this.#hasHiddenName(path, isFolder));
  }

  #inside(folder: string): Inside | undefined {
    if (!this.#folders.has(folder)) this.#folders.set(folder, this.#enter(folder));
    return this.#folders.get(folder);
  }

  #enter(folder: string): Inside | undefined {
    if (folder === '')
      return { rules: this.#rulesIn('', this.#rulesAboveRoot()), isPassage: false };
    const parent = this.#inside(parentOf(folder));
    if (!parent || !this.shows(folder, true)) return undefined;
    // Shown though ignored, it was asked for by name. Like an ignored root, it sheds the rules above.
    const isIgnored = !this.#settings.reveal.isEmpty && !!this.gitRuleFor(folder, true);
    const isHidden = isIgnored || parent.isPassage || this.#hasHiddenName(folder, true);
    return {
      rules: this.#rulesIn(folder, isIgnored ? [] : parent.rules),
      isPassage: isHidden && !this.#isRevealed(folder, true),
    };
  }

  #rulesIn(folder: string, outer: IgnoreRules): IgnoreRules {
    const { root, gitignore } = this.#settings;
    if (!gitignore) return [];
    return rulesInside(folder, outer, readGitignore(root, folder), this.#exclude(folder));
  }

  #rulesAboveRoot(): IgnoreRules {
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
}
