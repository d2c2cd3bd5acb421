import { lstat } from 'node:fs/promises';
import { skipUnreachable } from './faults.ts';
import { FOLDER_TYPE, mediaTypeOf } from './media-types.ts';
import type { Entry, Tree } from './tree.ts';

/** What clients are told of an entry. A folder's path ends in `/`, and it has no size or time. */
export interface Description {
  readonly path: string;
  readonly mimeType: string;
  readonly size?: number;
  readonly lastModified?: string;
}

// Enough to keep the thread pool busy, without making other requests queue behind a huge folder.
const AT_ONCE = 128;

/** Describes the entries that are still there. */
export async function describeAll(
  tree: Tree,
  entries: readonly Entry[],
  signal: AbortSignal,
): Promise<Description[]> {
  const descriptions: Description[] = [];
  for (let start = 0; start < entries.length; start += AT_ONCE) {
    signal.throwIfAborted();
    const batch = entries.slice(start, start + AT_ONCE).map((entry) => describe(tree, entry));
    descriptions.push(...(await Promise.all(batch)).filter((found) => found !== undefined));
  }
  return descriptions;
}

async function describe(tree: Tree, entry: Entry): Promise<Description | undefined> {
  const { path } = entry;
  if (entry.isFolder) return { path: `${path}/`, mimeType: FOLDER_TYPE };
  const stats = await lstat(tree.hostPath(entry)).catch(skipUnreachable);
  if (!stats?.isFile()) return undefined;
  // Clients refuse a whole list over one year that is not of four digits.
  const year = stats.mtime.getUTCFullYear();
  const lastModified = year >= 0 && year <= 9999 ? stats.mtime.toISOString() : undefined;
  return { path, mimeType: mediaTypeOf(path), size: stats.size, lastModified };
}
