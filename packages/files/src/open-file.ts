import { fstatSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Handle } from './opener.ts';
import { realPathOfSync } from './real-path.ts';
import { settledVersion } from './stamps.ts';
import type { Entry, Tree } from './tree.ts';

export interface OpenFile {
  readonly handle: Handle;
  readonly size: number;
  readonly version: string | undefined;
}

/** Opens a file by its real path, unless something else has taken its place since that was checked. */
export async function openFile(tree: Tree, entry: Entry): Promise<OpenFile | undefined> {
  const hostPath = tree.hostPath(entry);
  const handle = await tree.opener.open(hostPath, entry.size);
  let file: OpenFile | undefined;
  try {
    // The system has these answers in memory, and the thread pool would cost more than they do.
    const stats = fstatSync(handle.fd);
    const isInPlace = dirname(placeOf(handle, hostPath)) === dirname(hostPath);
    if (stats.isFile() && isInPlace)
      file = { handle, size: stats.size, version: settledVersion(stats) };
    return file;
  } finally {
    if (!file) await handle.close();
  }
}

/**
 * A folder on the way may have become a link since the path was checked. Linux can say where an
 * open file really is; elsewhere the best that Node offers is to check the path again.
 */
function placeOf({ fd }: Handle, hostPath: string): string {
  try {
    return readlinkSync(`/proc/self/fd/${fd}`);
  } catch {
    return realPathOfSync(hostPath);
  }
}

/** Unlike `readFile`, this stops at the size that was checked, even if the file grows. */
export async function readBytes(
  { handle, size }: OpenFile,
  start = 0,
  end = size,
): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(Math.max(Math.min(end, size) - start, 0));
  let length = 0;
  while (length < bytes.length) {
    const { bytesRead } = await handle.read(bytes, length, bytes.length - length, start + length);
    if (bytesRead === 0) break;
    length += bytesRead;
  }
  return bytes.subarray(0, length);
}
