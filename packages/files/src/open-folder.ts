import { basename } from 'node:path';
import type { SearchContext, SearchHit, SearchQuery, WatchContext } from '@mcp-resources/server';
import { entryIn, type FolderEntry } from './folder-entry.ts';
import { type DirectoryOptions, settle } from './options.ts';
import { partsOf } from './shared-parts.ts';
import { ROOT } from './tree.ts';

type Values = { path: string };

/** The parts of `directory`, for a source that gives a folder another shape. */
export interface Folder {
  /** Its real path on the host. */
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
  const settings = { ...settle(root, options), maxFileSize: Infinity, keepsMark: true };
  if (settings.only !== undefined) throw new Error(`Cannot serve "${root}": it is not a folder`);
  const { newTree, live, search } = partsOf(settings);
  return {
    path: settings.root,
    name: basename(settings.given),
    top: () => entryIn(newTree(), ROOT, settings),
    search,
    watch: async (path, context) => (await live()).watch(path, context),
    watchAll: async (context) => (await live()).watchAll(context),
  };
}
