import { type ListContext, type ListResult, ResourceError } from '@mcp-resources/server';
import { describeAll } from './describe.ts';
import { skipUnreachable } from './faults.ts';
import { nameOf } from './paths.ts';
import { type Entry, ROOT, type Tree } from './tree.ts';

// A cursor is this version and the last path of its page. It is only compared, never opened.
const CURSOR_VERSION = '1:';
const INVALID_PARAMS = -32602;

/** One page of the files, depth first and by name. */
export async function listFiles(
  tree: Tree,
  { cursor, limit, signal }: ListContext,
): Promise<ListResult<{ path: string }>> {
  const page: Entry[] = [];
  let nextCursor: string | undefined;
  for await (const file of filesAfter(tree, ROOT, namesIn(cursor), signal)) {
    if (page.length === limit) {
      nextCursor = CURSOR_VERSION + page.at(-1)?.path;
      break;
    }
    page.push(file);
  }
  const resources = (await describeAll(tree, page, signal)).map(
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

function namesIn(cursor: string | undefined): string[] {
  if (cursor === undefined) return [];
  if (!cursor.startsWith(CURSOR_VERSION)) {
    throw new ResourceError('Invalid cursor', { code: INVALID_PARAMS });
  }
  return cursor.slice(CURSOR_VERSION.length).split('/');
}

async function* filesAfter(
  tree: Tree,
  folder: Entry,
  [from, ...deeper]: readonly string[],
  signal: AbortSignal,
): AsyncGenerator<Entry> {
  signal.throwIfAborted();
  try {
    for await (const entry of tree.children(folder, from)) {
      const isAtCursor = nameOf(entry.path) === from;
      if (!entry.isFolder) {
        if (!isAtCursor) yield entry;
      } else if (entry.path === entry.realPath) {
        // A linked folder's files are listed where they really are, so links cannot loop or multiply.
        yield* filesAfter(tree, entry, isAtCursor ? deeper : [], signal);
      }
    }
  } catch (error) {
    skipUnreachable(error);
  }
}
