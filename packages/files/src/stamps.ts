import { type Dirent, lstatSync, type Stats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { skipUnreachable } from './faults.ts';
import { realPathOfSync } from './real-path.ts';

/** As much about an entry as it takes to see that it changed. Pipes and the like have none. */
export type Stamp = 'folder' | 'file' | `file ${string}` | `link ${string}`;

/** Whether the list of files is the same with either stamp at a path. */
export function isListedAlike(one: Stamp | undefined, other: Stamp | undefined): boolean {
  return one === other || (!!one?.startsWith('file') && !!other?.startsWith('file'));
}

/** Only with `isPolled` does a file's stamp change with its content. Otherwise events say so. */
export async function stampOf(hostPath: string, isPolled: boolean): Promise<Stamp | undefined> {
  const stats = await lstat(hostPath).catch(skipUnreachable);
  if (!stats?.isSymbolicLink()) return isPolled && stats?.isFile() ? version(stats) : kind(stats);
  // It may be a link no longer, and then another look is on its way.
  return `link ${await readlink(hostPath).catch(() => '')}`;
}

/** The stamps of a folder's entries, by name. One that is gone or out of reach has none. */
export async function stampsIn(
  hostPath: string,
  isPolled: (name: string) => boolean,
): Promise<Map<string, Stamp>> {
  const stamps = new Map<string, Stamp>();
  const dirents = await readdir(hostPath, { withFileTypes: true }).catch(skipUnreachable);
  for (const dirent of dirents ?? []) {
    const { name } = dirent;
    const needsLook = dirent.isSymbolicLink() || (dirent.isFile() && isPolled(name));
    const stamp = needsLook ? await stampOf(join(hostPath, name), true) : kind(dirent);
    if (stamp) stamps.set(name, stamp);
  }
  return stamps;
}

/** The folder at a path, unless there is none or a link is on the way. */
export function statFolder(hostPath: string): Stats | undefined {
  // Synchronous, because trips to the thread pool would be most of the cost of a scan.
  try {
    const stats = lstatSync(hostPath);
    return stats.isDirectory() && realPathOfSync(hostPath) === hostPath ? stats : undefined;
  } catch (error) {
    return skipUnreachable(error);
  }
}

function kind(entry: Dirent | Stats | undefined): Stamp | undefined {
  if (entry?.isDirectory()) return 'folder';
  return entry?.isFile() ? 'file' : undefined;
}

function version(stats: Stats): Stamp {
  // The end of the tick counts as a change.
  return `file ${identity(stats)},${isSettled(stats)}`;
}

/** Text that changes whenever a file does, unless it is too soon to be sure of that. */
export function settledVersion(stats: Stats): string | undefined {
  return isSettled(stats) ? identity(stats) : undefined;
}

/** Text that changes with a file, unless it is written twice in one tick of the disk's clock. */
export function identity({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return [ino, size, mtimeMs, ctimeMs].join();
}

/** A second write within one tick of the disk's clock leaves the same times. */
function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 20);
}
