import { type Dirent, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { skipUnreachable } from './faults.ts';
import { type FolderReader, positionOf } from './folder-reader.ts';
import type { Opener } from './opener.ts';
import type { Settings } from './options.ts';
import { childOf, isPlainName, namesOf, pathWithin } from './paths.ts';
import { realPathOf, realPathOfSync } from './real-path.ts';
import { Visibility } from './visibility.ts';

/** A file or folder that is served. */
export interface Entry {
  /** Its path as clients name it. */
  readonly path: string;
  /** Its path once every link is followed. */
  readonly realPath: string;
  readonly isFolder: boolean;
  /** Its size on disk, where it was found by its path. */
  readonly size?: number;
}

/** Why an entry is not served: its name is a hidden one, Git ignores it, or it links to nothing that is served. */
export type Cause = 'name' | 'git' | 'link';

export const ROOT: Entry = { path: '', realPath: '', isFolder: true };

/** The folder as one request sees it. Only this class makes entries, so none is outside or hidden. */
export class Tree {
  readonly opener: Opener;
  readonly #root: string;
  readonly #folders: FolderReader;
  readonly #visibility: Visibility;

  constructor(settings: Settings, folders: FolderReader, opener: Opener) {
    this.opener = opener;
    this.#root = settings.root;
    this.#folders = folders;
    this.#visibility = new Visibility(settings);
  }

  hostPath({ realPath }: Entry): string {
    return join(this.#root, realPath);
  }

  /** Whether a path with no link in it would be served, if it exists. */
  shows(realPath: string, isFolder: boolean): boolean {
    return this.#visibility.shows(realPath, isFolder);
  }

  /** What a client's path names. */
  async find(path: string): Promise<Entry | undefined> {
    const names = namesOf(path);
    if (!names) return undefined;
    const entry = this.#findPlain(names.join('/')) ?? (await this.#findByStep(names));
    return path.endsWith('/') && !entry?.isFolder ? undefined : entry;
  }

  /** Where a path that names nothing would be, once the links among its folders are followed. */
  async placeFor(path: string): Promise<string> {
    let folder = ROOT;
    let rest = path;
    for (const name of namesOf(path) ?? []) {
      const next = await this.#findInAnyForm(folder, name);
      if (!next?.isFolder) break;
      folder = next;
      rest = rest.slice(name.length + 1);
    }
    return childOf(folder.realPath, rest);
  }

  /** One of a folder's entries. */
  async child(folder: Entry, name: string): Promise<Entry | undefined> {
    const isName = folder.isFolder && !name.includes('/') && isPlainName(name);
    return isName ? this.#findInAnyForm(folder, name) : undefined;
  }

  /** A folder's entries in order, starting at the name `from`. Throws if it cannot be read. */
  async *children(folder: Entry, from = ''): AsyncGenerator<Entry> {
    const hostPath = this.hostPath(folder);
    // It may have been replaced by a link since it was found.
    if (realPathOfSync(hostPath) !== hostPath) return;
    const dirents = await this.#folders.read(hostPath);
    for (let index = positionOf(dirents, from); index < dirents.length; index++) {
      const dirent = dirents[index] as Dirent;
      // A name that is not valid Unicode arrives with U+FFFD in it, and then opens nothing.
      const entry =
        dirent.isSymbolicLink() || dirent.name.includes('\uFFFD')
          ? await this.#follow(folder, dirent.name)
          : this.#admit(folder, dirent.name, childOf(folder.realPath, dirent.name), dirent);
      if (entry) yield entry;
    }
  }

  /** The names in a folder that are not served, each with the cause. */
  async *leftOut(folder: Entry): AsyncGenerator<{ name: string; cause: Cause }> {
    for (const dirent of await this.#folders.read(this.hostPath(folder))) {
      const { name } = dirent;
      const [path, isFolder] = [childOf(folder.realPath, name), !dirent.isFile()];
      if (!this.#visibility.allowsSpelling(path, isFolder)) yield { name, cause: 'name' };
      else if (!this.shows(path, isFolder)) yield { name, cause: 'git' };
      else if (dirent.isSymbolicLink() && !(await this.#follow(folder, name))) {
        yield { name, cause: 'link' };
      }
    }
  }

  /**
   * Most paths hold no link and are spelt as on disk, which one look shows. It is synchronous, as is
   * that for each `.gitignore` on the way: a trip to the thread pool costs several times as much.
   */
  #findPlain(path: string): Entry | undefined {
    if (path === '') return undefined;
    const hostPath = join(this.#root, path);
    try {
      if (realPathOfSync(hostPath) !== hostPath) return undefined;
      const stats = lstatSync(hostPath);
      const isFolder = stats.isDirectory();
      const isServed = (isFolder || stats.isFile()) && this.shows(path, isFolder);
      return isServed ? { path, realPath: path, isFolder, size: stats.size } : undefined;
    } catch (error) {
      return skipUnreachable(error);
    }
  }

  /** Each step is checked, so no path can leave and come back. */
  async #findByStep(names: readonly string[]): Promise<Entry | undefined> {
    let entry: Entry | undefined = ROOT;
    for (const name of names) {
      if (!entry?.isFolder) return undefined;
      entry = await this.#findInAnyForm(entry, name);
    }
    return entry;
  }

  async #findInAnyForm(folder: Entry, name: string): Promise<Entry | undefined> {
    const composed = name.normalize('NFC');
    for (const form of new Set([name, composed, name.normalize('NFD')])) {
      const entry = await this.#follow(folder, form);
      if (entry) return entry;
    }
    if (/^\p{ASCII}*$/u.test(name)) return undefined;
    // The name on disk may be in neither form, as when one accent was typed and another pasted.
    const dirents = await this.#folders.read(this.hostPath(folder)).catch(skipUnreachable);
    const mixed = dirents?.find((dirent) => dirent.name.normalize('NFC') === composed);
    return mixed && this.#follow(folder, mixed.name);
  }

  /** The real path also undoes another letter case, and a short name on Windows. */
  async #follow(folder: Entry, name: string): Promise<Entry | undefined> {
    try {
      const target = await realPathOf(join(this.hostPath(folder), name));
      const realPath = pathWithin(this.#root, target);
      if (realPath === undefined) return undefined;
      // Resolving it has just waited for the disk, so this does not.
      const stats = lstatSync(target);
      const entry = this.#admit(folder, name, realPath, stats);
      return entry && { ...entry, size: stats.size };
    } catch (error) {
      return skipUnreachable(error);
    }
  }

  /** An entry must be visible where it really is, where its link is, and as the client spells it. */
  #admit(
    folder: Entry,
    name: string,
    realPath: string,
    kind: Pick<Dirent, 'isFile' | 'isDirectory'>,
  ): Entry | undefined {
    const isFolder = kind.isDirectory();
    const path = childOf(folder.path, name);
    const location = childOf(folder.realPath, name);
    const isServed =
      (isFolder || kind.isFile()) &&
      this.#visibility.shows(realPath, isFolder) &&
      (location === realPath || this.#visibility.shows(location, isFolder)) &&
      (path === location || this.#visibility.allowsSpelling(path, isFolder));
    return isServed ? { path, realPath, isFolder } : undefined;
  }
}
