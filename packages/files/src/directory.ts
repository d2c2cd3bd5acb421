import type { ResourceDefinition } from '@mcp-resources/server';
import { completePath } from './complete.ts';
import { FolderReader } from './folder-reader.ts';
import { listFiles } from './list.ts';
import type { LiveFolder } from './live-folder.ts';
import { type DirectoryOptions, settle } from './options.ts';
import { readPath } from './read.ts';
import { checkTemplate } from './template-check.ts';
import { Tree } from './tree.ts';

/** A resource definition for a template with a `path`. Spread it to replace or add any field. */
export type DirectoryDefinition = Required<
  Pick<
    ResourceDefinition<'{+path}', Record<never, never>>,
    'name' | 'description' | 'read' | 'list' | 'complete' | 'watch' | 'watchList' | 'checkTemplate'
  >
>;

/**
 * A folder as resources that can be listed, read, completed and subscribed to. Nothing outside it
 * is served. Throws if `root` is not a folder, or an option is wrong.
 *
 * @example
 * server.resource('file:///{+path}', directory('./docs', { exclude: ['drafts'] }));
 */
export function directory(root: string | URL, options: DirectoryOptions = {}): DirectoryDefinition {
  const settings = settle(root, options);
  const folders = new FolderReader();
  const newTree = () => new Tree(settings, folders);

  // The watcher's code loads with the first listener, which keeps start-up quick.
  let liveFolder: Promise<LiveFolder> | undefined;
  const live = () => {
    liveFolder ??= import('./live-folder.ts').then(
      ({ LiveFolder }) => new LiveFolder(settings, newTree),
    );
    return liveFolder;
  };

  return {
    name: 'Files',
    description:
      'A file by its path. A folder, or the empty path for the top one, gives its entries.',
    read: ({ path }, context) => readPath(newTree(), path, settings, context),
    list: (context) => listFiles(newTree(), context),
    complete: { path: (typed) => completePath(newTree(), typed) },
    watch: async ({ path }, context) => (await live()).watch(path, context),
    watchList: async (context) => (await live()).watchList(context),
    checkTemplate: (template, match, report?: (error: unknown) => void) => {
      checkTemplate(template, match);
      if (report) settings.warnings.sendTo(report);
    },
  };
}
