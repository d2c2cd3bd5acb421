import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { FolderWatches } from './folder-watches.ts';
import type { Settings } from './options.ts';
import { childOf, nameOf, parentOf } from './paths.ts';
import { GIT, GITIGNORE } from './repository.ts';
import { isListedAlike, type Stamp, stampOf, stampsIn, statFolder } from './stamps.ts';
import { Visibility } from './visibility.ts';

/** What has changed on the disk. */
export interface Changes {
  /** What is at or under a path may have changed. The path may be a hidden one. */
  touched(path: string): void;
  /** One of a folder's visible entries came, went or changed. */
  entryChanged(folder: string): void;
  /** Something visible came or went, or a link points elsewhere. */
  listChanged(): void;
}

/**
 * What each visible folder held when it was last looked at. Its methods bring that up to date,
 * move the watches along, and tell of the differences. No two of them may run at once.
 */
export class FolderIndex {
  /** The folders that wait for `scan`. Each comes after its parent. */
  readonly due = new Set(['']);
  readonly #settings: Settings;
  readonly #watches: FolderWatches;
  readonly #changes: Changes;
  readonly #visibility: Visibility;
  readonly #folders = new Map<string, Map<string, Stamp>>();
  /** By folder: its time of change when all its entries were last looked at. */
  readonly #comparedAt = new Map<string, number | undefined>();
  readonly #startedAt = Date.now();
  /** What was at the root's path when it was last scanned. */
  #rootIdentity: string | undefined;

  constructor(settings: Settings, watches: FolderWatches, changes: Changes) {
    this.#settings = settings;
    this.#watches = watches;
    this.#changes = changes;
    this.#visibility = new Visibility(settings);
  }

  has(folder: string): boolean {
    return this.#folders.has(folder) || this.due.has(folder);
  }

  folders(): Iterable<string> {
    return this.#folders.keys();
  }

  unwatchedFolders(): string[] {
    return [...this.#folders.keys()].filter((folder) => !this.#watches.covers(folder));
  }

  /** Watches a folder anew and then reads it, so that no change falls between. Its subfolders fall due. */
  async scan(folder: string): Promise<void> {
    const stats = statFolder(this.#hostPath(folder));
    if (folder === '') this.#rootIdentity = identityOf(stats);
    if (stats) this.#watches.open(folder);
    else this.#watches.close(folder);
    this.#visibility.refresh(folder);
    await this.compare(folder);
    for (const [name, stamp] of this.#folders.get(folder) ?? []) {
      if (stamp === 'folder') this.#expect(childOf(folder, name));
    }
  }

  /** Looks at all the entries of a folder. */
  async compare(folder: string): Promise<void> {
    const hostPath = this.#hostPath(folder);
    const isWatched = this.#watches.covers(folder);
    const isPolled = (name: string) => !isWatched && this.#matters(childOf(folder, name));
    const stats = statFolder(hostPath);
    const now = stats ? await stampsIn(hostPath, isPolled) : new Map<string, Stamp>();
    this.#comparedAt.set(folder, stats?.ctimeMs);
    const before = this.#folders.get(folder);
    if (before) {
      for (const name of before.keys()) if (!now.has(name)) this.#record(childOf(folder, name));
      for (const [name, stamp] of now) {
        if (stamp !== before.get(name)) this.#record(childOf(folder, name), stamp);
      }
    } else {
      this.#folders.set(folder, now);
      // A client may have listed it since watching began, and before its last change.
      const changedAt = statFolder(hostPath)?.ctimeMs ?? 0;
      if (Math.floor(changedAt) > this.#startedAt) this.#changes.listChanged();
    }
  }

  /** The same, if the folder's own time says that an entry came or went. */
  async compareIfChanged(folder: string): Promise<void> {
    if (!this.#folders.has(folder)) return;
    const changedAt = statFolder(this.#hostPath(folder))?.ctimeMs;
    if (changedAt !== this.#comparedAt.get(folder)) await this.compare(folder);
  }

  /** Looks at one path that an event named. */
  async check(path: string): Promise<void> {
    if (path === '') this.#renew('');
    else this.#record(path, await stampOf(this.#hostPath(path), false));
  }

  /** Looks at what no watch covers: whether the root is still the same, and its repository's rules. */
  checkSurroundings(): void {
    const identity = identityOf(statFolder(this.#settings.root));
    if (identity !== (this.#rootIdentity ?? identity)) this.#renew('');
    for (const folder of this.#visibility.outdatedFolders()) this.#changeRules(folder);
  }

  #record(path: string, now?: Stamp): void {
    const [folder, name] = [parentOf(path), nameOf(path)];
    const entries = this.#folders.get(folder);
    if (!entries) return;
    const before = entries.get(name);
    if (now) entries.set(name, now);
    else entries.delete(name);

    if (now === 'folder') this.#expect(path);
    else this.#drop(path);
    this.#changes.touched(path);
    if (this.#holdsRules(path)) this.#changeRules(folder);
    // What came and went between two looks may have been a file or a folder.
    const isVisible =
      before || now
        ? [before, now].some((stamp) => stamp && this.#shows(path, stamp))
        : this.#shows(path, 'file') && this.#shows(path, 'folder');
    if (!isVisible) return;
    this.#changes.entryChanged(folder);
    if (!isListedAlike(before, now)) this.#changes.listChanged();
  }

  /** Even under its old name a folder may be a new one, which an inode number would not show. */
  #expect(folder: string): void {
    if (this.#visibility.shows(folder, true)) this.due.add(folder);
    else this.#drop(folder);
  }

  #drop(folder: string): void {
    for (const [name, stamp] of this.#folders.get(folder) ?? []) {
      if (stamp === 'folder') this.#drop(childOf(folder, name));
    }
    this.#folders.delete(folder);
    this.#comparedAt.delete(folder);
    this.due.delete(folder);
    this.#watches.close(folder);
    this.#visibility.forget(folder);
  }

  #renew(folder: string): void {
    this.due.add(folder);
    this.#changes.touched(folder);
  }

  #changeRules(folder: string): void {
    this.#visibility.refresh(folder);
    this.#renew(folder);
    this.#changes.listChanged();
  }

  #holdsRules(path: string): boolean {
    const { gitignore } = this.#settings;
    if (nameOf(path) === GIT) return gitignore === 'repository';
    return nameOf(path) === GITIGNORE && gitignore !== false;
  }

  #matters(file: string): boolean {
    return this.#holdsRules(file) || this.#shows(file, 'file');
  }

  /** A link may lead to either kind. */
  #shows(path: string, stamp: Stamp): boolean {
    const asFolder = !stamp.startsWith('file') && this.#visibility.shows(path, true);
    return asFolder || (stamp !== 'folder' && this.#visibility.shows(path, false));
  }

  #hostPath(path: string): string {
    return join(this.#settings.root, path);
  }
}

/** With the mode, since a folder that could not be watched may have become readable. */
function identityOf(stats: Stats | undefined): string {
  return stats ? `${stats.dev} ${stats.ino} ${stats.mode}` : '';
}
