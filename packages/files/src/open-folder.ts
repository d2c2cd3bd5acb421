import { basename, join } from 'node:path';
import type { SearchContext, SearchHit, SearchQuery, WatchContext } from '@mcp-resources/server';
import { entryIn, type FolderEntry } from './folder-entry.ts';
import { type DirectoryOptions, type Settings, settle } from './options.ts';
import { namesOf, pathWithin } from './paths.ts';
import { locate } from './root.ts';
import { partsOf } from './shared-parts.ts';
import { ROOT } from './tree.ts';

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
