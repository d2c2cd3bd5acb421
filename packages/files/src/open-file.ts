import { fstatSync, readlinkSync, realpathSync } from 'node:fs';
import { constants, type FileHandle, open } from 'node:fs/promises';
import { dirname } from 'node:path';

// Should the file have just become a link or a pipe, neither follow it nor wait for a writer.
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface OpenFile {
  readonly handle: FileHandle;
  readonly size: number;
}

/** Opens a file by its real path, unless something else has taken its place since that was checked. */
export async function openFile(hostPath: string): Promise<OpenFile | undefined> {
  const handle = await open(hostPath, FLAGS);
  let file: OpenFile | undefined;
  try {
    // The system has these answers in memory, and the thread pool would cost more than they do.
    const stats = fstatSync(handle.fd);
    const isInPlace = dirname(placeOf(handle, hostPath)) === dirname(hostPath);
    if (stats.isFile() && isInPlace) file = { handle, size: stats.size };
    return file;
  } finally {
    if (!file) await handle.close();
  }
}

/**
 * A folder on the way may have become a link since the path was checked. Linux can say where an
 * open file really is; elsewhere the best that Node offers is to check the path again.
 */
function placeOf({ fd }: FileHandle, hostPath: string): string {
  try {
    return readlinkSync(`/proc/self/fd/${fd}`);
  } catch {
    return realpathSync.native(hostPath);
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
