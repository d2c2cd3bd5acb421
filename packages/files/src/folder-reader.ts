import { type Dirent, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';

const LARGE_FOLDER = 1000;
const FOLDERS_KEPT = 8;
// A second change within one tick of the file system's clock leaves the same stamp. FAT's takes 2 s.
const COARSEST_TICK_MS = 2000;

/**
 * Reads folders in the order of their names. The last few large ones are kept while they do not
 * change, or else each page of such a folder would read and sort all of it again.
 */
export class FolderReader {
  readonly #kept = new Map<string, { stamp: string; dirents: readonly Dirent[] }>();

  async read(hostPath: string): Promise<readonly Dirent[]> {
    const { ino, mtimeMs, ctimeMs } = statSync(hostPath);
    const stamp = `${ino} ${mtimeMs} ${ctimeMs}`;
    const isSettled = Date.now() - ctimeMs > COARSEST_TICK_MS;
    const kept = this.#kept.get(hostPath);
    const dirents = kept?.stamp === stamp ? kept.dirents : await readSorted(hostPath);

    this.#kept.delete(hostPath);
    if (isSettled && dirents.length > LARGE_FOLDER) this.#kept.set(hostPath, { stamp, dirents });
    const [oldest] = this.#kept.keys();
    if (oldest && this.#kept.size > FOLDERS_KEPT) this.#kept.delete(oldest);
    return dirents;
  }
}

/** The position of the first entry whose name is not before this one. */
export function positionOf(dirents: readonly Dirent[], name: string): number {
  let low = 0;
  let high = dirents.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((dirents[middle] as Dirent).name < name) low = middle + 1;
    else high = middle;
  }
  return low;
}

async function readSorted(hostPath: string): Promise<Dirent[]> {
  const dirents = await readdir(hostPath, { withFileTypes: true });
  return dirents.sort((a, b) => (a.name < b.name ? -1 : 1));
}
