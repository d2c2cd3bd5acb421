import type { SearchContext, SearchQuery } from '@mcp-resources/server';
import { FolderReader } from './folder-reader.ts';
import type { LiveFolder } from './live-folder.ts';
import { Opener } from './opener.ts';
import type { Settings } from './options.ts';
import { Tree } from './tree.ts';

/** What all requests for one folder share. Watching and searching load on first use, which keeps start-up quick. */
export function partsOf(settings: Settings) {
  const folders = new FolderReader();
  const opener = new Opener();
  const newTree = () => new Tree(settings, folders, opener);

  let liveFolder: Promise<LiveFolder> | undefined;
  function live(): Promise<LiveFolder> {
    liveFolder ??= import('./live-folder.ts').then(
      ({ LiveFolder }) => new LiveFolder(settings, newTree),
    );
    return liveFolder;
  }

  async function* search(query: SearchQuery, context: SearchContext<{ path: string }>) {
    const { searchFiles } = await import('./search/search.ts');
    yield* searchFiles(newTree, settings, query, context);
  }

  return { newTree, live, search };
}
