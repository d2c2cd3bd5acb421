import type { SearchContext, SearchQuery } from '@mcp-resources/server';
import { FolderReader } from './folder-reader.ts';
import type { LiveFolder } from './live-folder.ts';
import { Opener } from './opener.ts';
import type { Settings } from './options.ts';
import { followingRoot } from './root.ts';
import { checkNotAllIgnored } from './survey.ts';
import { Tree } from './tree.ts';

/** What all requests for one folder share. Watching and searching load on first use, which keeps start-up quick. */
export function partsOf(settings: Settings) {
  checkNotAllIgnored(settings);
  const folders = new FolderReader();
  const opener = new Opener();
  const current = followingRoot(settings);
  const newTree = () => new Tree(current(), folders, opener);

  let liveFolder: Promise<LiveFolder> | undefined;
  function live(): Promise<LiveFolder> {
    liveFolder ??= import('./live-folder.ts').then(
      ({ LiveFolder }) => new LiveFolder(current, newTree),
    );
    return liveFolder;
  }

  async function* search(query: SearchQuery, context: SearchContext<{ path: string }>) {
    const { searchFiles } = await import('./search/search.ts');
    yield* searchFiles(newTree, current(), query, context);
  }

  return { current, newTree, live, search };
}
