import { createHash } from 'node:crypto';
import { lstatSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { skipUnreachable } from './faults.ts';
import { FOLDER_TYPE, mediaTypeOf } from './media-types.ts';
import { identity } from './stamps.ts';
import type { Entry, Tree } from './tree.ts';

/** What clients are told of an entry. A folder's path ends in `/`, and it has no size or time. */
export interface Description {
  readonly path: string;
  readonly mimeType: string;
  readonly size?: number;
  readonly lastModified?: string;
}

/** How long a run of looks may keep other requests waiting. */
const SLICE_MS = 4;

/** Describes the entries that are still there. */
export async function describeAll(
  tree: Tree,
  entries: readonly Entry[],
  signal?: AbortSignal,
): Promise<Description[]> {
  const descriptions: Description[] = [];
  let pauseAt = performance.now() + SLICE_MS;
  for (const entry of entries) {
    const description = describe(tree, entry);
    if (description) descriptions.push(description);
    if (performance.now() < pauseAt) continue;
    await setImmediate();
    signal?.throwIfAborted();
    pauseAt = performance.now() + SLICE_MS;
  }
  return descriptions;
}

function describe(tree: Tree, entry: Entry): Description | undefined {
  const { path } = entry;
  if (entry.isFolder) return { path: `${path}/`, mimeType: FOLDER_TYPE };
  const stats = statFile(tree, entry);
  if (!stats) return undefined;
  // Clients refuse a whole list over one year that is not of four digits.
  const year = stats.mtime.getUTCFullYear();
  const lastModified = year >= 0 && year <= 9999 ? stats.mtime.toISOString() : undefined;
  return { path, mimeType: mediaTypeOf(path), size: stats.size, lastModified };
}

/** Synchronous, because trips to the thread pool would be most of the cost of a walk. */
export function statFile(tree: Tree, entry: Entry): Stats | undefined {
  try {
    const stats = lstatSync(tree.hostPath(entry));
    return stats.isFile() ? stats : undefined;
  } catch (error) {
    return skipUnreachable(error);
  }
}

/** Text that changes with what an entry reads as, and the number of paths that it took to make. */
export interface Fingerprint {
  readonly text: string;
  readonly paths: number;
}

const MOST_FINGERPRINTED = 1000;

/** A folder's covers its first entries. Its own times would also tell of what is hidden in it. */
export async function fingerprintOf(tree: Tree, entry: Entry): Promise<Fingerprint | undefined> {
  try {
    if (!entry.isFolder) return { text: identity(lstatSync(tree.hostPath(entry))), paths: 1 };
    const entries: Entry[] = [];
    for await (const child of tree.children(entry)) {
      if (entries.push(child) === MOST_FINGERPRINTED) break;
    }
    const described = JSON.stringify(await describeAll(tree, entries));
    const text = createHash('sha256').update(described).digest('base64');
    return { text, paths: 1 + entries.length };
  } catch (error) {
    return skipUnreachable(error);
  }
}
