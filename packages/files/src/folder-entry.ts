import type { ByteRange, Content, ReadContext } from '@mcp-resources/server';
import { statFile } from './describe.ts';
import { skipUnreachable } from './faults.ts';
import { mediaTypeOf } from './media-types.ts';
import { readBytes } from './open-file.ts';
import type { Settings } from './options.ts';
import { childOf } from './paths.ts';
import { type RangeContext, readEntry, readEntryRange, withFile } from './read.ts';
import { settledVersion } from './stamps.ts';
import type { Cause, Entry, Tree } from './tree.ts';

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

export function entryIn(tree: Tree, entry: Entry, settings: Settings): FolderEntry {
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
