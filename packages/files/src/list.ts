import type { ListContext, ListResult } from '@mcp-resources/server';
import { cursorAt, pathIn } from './cursor.ts';
import { describeAll } from './describe.ts';
import { skipUnreachable } from './faults.ts';
import { childOf, leadsTo, nameOf } from './paths.ts';
import { mayFollow } from './rules.ts';
import { type Entry, ROOT, type Tree } from './tree.ts';

/** One page of the files, depth first and by name. */
export async function listFiles(
  tree: Tree,
  context: ListContext,
): Promise<ListResult<{ path: string }>> {
  const { allows } = context;
  const page: Entry[] = [];
  let nextCursor: string | undefined;
  for await (const file of filesAfter(
    tree,
    ROOT,
    pathIn(context.cursor)?.split('/') ?? [],
    context,
  )) {
    // What the rules hide is skipped here, so that the cursor names a file that was shown.
    if (!((await allows({ path: file.path })) && (await mayFollow(file, context)))) continue;
    if (page.length === context.limit) {
      nextCursor = cursorAt((page.at(-1) as Entry).path);
      break;
    }
    page.push(file);
  }
  const resources = (await describeAll(tree, page, context.signal)).map(
    ({ path, mimeType, size, lastModified }) => ({
      params: { path },
      name: path,
      mimeType,
      size,
      annotations: { lastModified },
    }),
  );
  return { resources, nextCursor };
}

async function* filesAfter(
  tree: Tree,
  folder: Entry,
  [from, ...deeper]: readonly string[],
  context: ListContext,
): AsyncGenerator<Entry> {
  context.signal.throwIfAborted();
  const start = context.startsWith.path;
  try {
    for await (const entry of tree.children(folder, from)) {
      if (start && !leadsTo(entry.path, start)) continue;
      const isAtCursor = nameOf(entry.path) === from;
      if (!entry.isFolder) {
        if (!isAtCursor) yield entry;
      } else if (entersFolder(entry, folder, start)) {
        yield* filesAfter(tree, entry, isAtCursor ? deeper : [], context);
      }
    }
  } catch (error) {
    skipUnreachable(error);
  }
}

/** A link is entered only on the way to what was asked for, so links cannot loop or multiply. */
function entersFolder(entry: Entry, parent: Entry, start = ''): boolean {
  const isLink = entry.realPath !== childOf(parent.realPath, nameOf(entry.path));
  return !isLink || start.normalize().startsWith(`${entry.path.normalize()}/`);
}
