import { basename, join } from 'node:path';
import type {
  ByteRange,
  Content,
  ReadContext,
  SearchContext,
  SearchHit,
  SearchQuery,
  WatchContext,
} from '@mcp-resources/server';
import { statFile } from './describe.ts';
import { skipUnreachable } from './faults.ts';
import { mediaTypeOf } from './media-types.ts';
import { readBytes } from './open-file.ts';
import { type DirectoryOptions, type Settings, settle } from './options.ts';
import { childOf, namesOf, pathWithin } from './paths.ts';
import { type RangeContext, readEntry, readEntryRange, withFile } from './read.ts';
import { locate } from './root.ts';
import { partsOf } from './shared-parts.ts';
import { settledVersion } from './stamps.ts';
import { type Cause, type Entry, ROOT, type Tree } from './tree.ts';

type Values = { path: string };

/** The parts of `directory`, for a source that gives a folder another shape. */
export interface Folder {
  /** Its real path on the host, as links lead at this moment. */
  readonly path: string;
  /** The last name in the path that it was opened by. */
  readonly name: string;
  /** Its top. Take one for each request, since the entries under it read each `.gitignore` once. */
  top(): FolderEntry;
  /** As `directory` searches. */
  search(query: SearchQuery, context: SearchContext<Values>): AsyncIterable<SearchHit<Values>>;
  /** Tells of changes to one path, until the signal aborts. */
  watch(path: string, context: WatchContext): Promise<void>;
  /** Tells of any change to what is served, edits too. It settles once all of it is watched. */
  watchAll(context: WatchContext): Promise<void>;
  /**
   * Opens the folder that a link in it leads to, wherever that is, with the same options. Globs see
   * its files under the link's path. Throws if it is no folder, or one that `exclude` covers.
   */
  openLink(path: string): Folder;
}

/**
 * Opens a folder with the rules of `directory`: nothing hidden or outside it can be reached.
 * Its files are read byte for byte, at any size. Throws as `directory` does.
 */
export function openFolder(
  root: string | URL,
  options: Pick<
    DirectoryOptions,
    'include' | 'exclude' | 'reveal' | 'dotfiles' | 'gitignore' | 'poll'
  > = {},
): Folder {
  return folderWith({ ...settle(root, options), maxFileSize: Infinity, keepsMark: true });
}

function folderWith(settings: Settings): Folder {
  const { given, only } = settings;
  if (only !== undefined) throw new Error(`Cannot serve "${given}": it is not a folder`);
  const { current, newTree, live, search } = partsOf(settings);
  return {
    get path() {
      return current().root;
    },
    name: basename(given),
    top: () => entryIn(newTree(), ROOT, settings),
    search,
    watch: async (path, context) => (await live()).watch(path, context),
    watchAll: async (context) => (await live()).watchAll(context),
    openLink: (path) => folderWith(behindLink(current(), path)),
  };
}

function behindLink(settings: Settings, path: string): Settings {
  const { given, root, include, exclude, reveal } = settings;
  if (!namesOf(path)?.length) throw new TypeError(`"${path}" is no path inside ${given}`);
  const location = locate(join(given, path));
  const target = pathWithin(root, location.root);
  if (target && exclude.covers(target, true)) {
    throw new Error(`Cannot serve "${location.given}": it leads to a folder that is excluded`);
  }
  return {
    ...settings,
    ...location,
    include: include.seenFrom(path),
    exclude: exclude.seenFrom(path),
    reveal: reveal.seenFrom(path),
  };
}

/** A file or folder that is served. Its methods give `undefined`, or nothing, for what has gone or is out of reach. */
export interface FolderEntry {
  /** From the root, with `/` on every platform. The root's is empty. */
  readonly path: string;
  /** Its path once every link is followed. */
  readonly realPath: string;
  readonly isFolder: boolean;
  /** A folder's entry of this name, in any Unicode form. */
  child(name: string): Promise<FolderEntry | undefined>;
  /** A folder's entries, by name. */
  children(): Promise<FolderEntry[]>;
  /**
   * The names in a folder that are not served, apart from those that `exclude` covers. The cause is a
   * hidden `name`, a rule of `git`, or a `link` to nothing that is served.
   */
  leftOut(): Promise<{ name: string; cause: Cause }[]>;
  /** A file's facts. `version` changes with its bytes, and is absent just after a write, when it might not. */
  describe(): { size: number; mimeType: string; version: string | undefined } | undefined;
  /** A file's bytes, but no more than `most`. */
  bytes(most: number): Promise<Uint8Array | undefined>;
  /** A file as the answer to a read: text if it is UTF-8, with any byte order mark, and otherwise a blob. */
  read(context: ReadContext<{ path: string }>): Promise<Content | undefined>;
  /** Some of a file's bytes, as the answer of a `readRange` hook. */
  readRange(context: RangeContext): Promise<ByteRange | 'folder' | undefined>;
}

function entryIn(tree: Tree, entry: Entry, settings: Settings): FolderEntry {
  const { path, realPath, isFolder } = entry;

  function describe() {
    const stats = statFile(tree, entry);
    return (
      stats && { size: stats.size, mimeType: mediaTypeOf(path), version: settledVersion(stats) }
    );
  }

  return {
    path,
    realPath,
    isFolder,
    async child(name) {
      const child = await tree.child(entry, name);
      return child && entryIn(tree, child, settings);
    },
    async children() {
      const children: FolderEntry[] = [];
      try {
        for await (const child of tree.children(entry)) {
          children.push(entryIn(tree, child, settings));
        }
      } catch (error) {
        skipUnreachable(error);
      }
      return children;
    },
    async leftOut() {
      const found: { name: string; cause: Cause }[] = [];
      try {
        for await (const one of tree.leftOut(entry)) {
          if (!settings.exclude.covers(childOf(realPath, one.name), true)) found.push(one);
        }
      } catch (error) {
        skipUnreachable(error);
      }
      return found;
    },
    describe,
    bytes: (most) =>
      withFile(tree, entry, (file) => readBytes(file, 0, most)).catch(skipUnreachable),
    readRange: (context) => readEntryRange(tree, entry, settings, context),
    async read(context) {
      const size = describe()?.size;
      return size === undefined
        ? undefined
        : readEntry(tree, { ...entry, size }, settings, context);
    },
  };
}
