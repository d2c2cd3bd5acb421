import { constants, type FileHandle, open, readlink, realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import {
  blob,
  type Content,
  json,
  type ReadContext,
  ResourceError,
  text,
} from '@mcp-resources/server';
import { describeAll } from './describe.ts';
import { decode } from './encodings.ts';
import { isAbsent, isDenied } from './faults.ts';
import { mediaTypeOf } from './media-types.ts';
import type { Settings } from './options.ts';
import type { Entry, Tree } from './tree.ts';

type Context = ReadContext<{ path: string }>;

// Should the file have just become a link or a pipe, neither follow it nor wait for a writer.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
// Many more would pass the 10 MiB at which the official clients drop a stdio connection.
const MOST_ENTRIES = 25_000;

/** A file's content or a folder's entries; `undefined` where nothing is served. */
export async function readPath(
  tree: Tree,
  path: string,
  settings: Settings,
  context: Context,
): Promise<Content | undefined> {
  const entry = await tree.find(path);
  if (!entry) return undefined;
  try {
    return await (entry.isFolder
      ? readFolder(tree, entry, context)
      : readFile(tree, entry, settings));
  } catch (cause) {
    if (isAbsent(cause)) return undefined;
    if (isDenied(cause)) throw new ResourceError(`No permission to read ${context.uri}`, { cause });
    throw cause;
  }
}

async function readFolder(tree: Tree, folder: Entry, context: Context): Promise<Content> {
  const entries: Entry[] = [];
  for await (const entry of tree.children(folder)) {
    if (entries.push(entry) > MOST_ENTRIES) {
      throw new ResourceError(
        `${context.uri} is too large to read: it has over ${MOST_ENTRIES} entries. List its files instead.`,
      );
    }
  }
  const nameStart = folder.path === '' ? 0 : folder.path.length + 1;
  const shown = [];
  for (const { path, ...facts } of await describeAll(tree, entries, context.signal)) {
    const uri = context.uriFor({ path });
    if (await maySee(uri, context)) shown.push({ name: path.slice(nameStart), uri, ...facts });
  }
  return json(shown);
}

/** The server's access rules hold for a folder's entries too. It makes no link to what they hide. */
function maySee(uri: string, { link }: Context): Promise<boolean> {
  return link(uri).then(
    () => true,
    () => false,
  );
}

async function readFile(
  tree: Tree,
  file: Entry,
  { maxFileSize, encoding }: Settings,
): Promise<Content | undefined> {
  const hostPath = tree.hostPath(file);
  const handle = await open(hostPath, OPEN_FLAGS);
  try {
    const [stats, isInPlace] = await Promise.all([handle.stat(), isOpenAt(handle, hostPath)]);
    if (!stats.isFile() || !isInPlace) return undefined;
    const { size } = stats;
    if (size > maxFileSize) {
      throw new ResourceError(
        `${file.path} is too large to read: it has ${size} bytes, and the limit is ${maxFileSize}`,
        { data: { size, maxFileSize } },
      );
    }
    const bytes = await readUpTo(handle, size);
    const decoded = decode(bytes, encoding);
    return decoded === undefined
      ? blob(bytes.toString('base64'), mediaTypeOf(file.path, false))
      : text(decoded, mediaTypeOf(file.path, true));
  } finally {
    await handle.close();
  }
}

/**
 * A folder on the way may have become a link since the path was checked. Linux can say where an
 * open file really is; elsewhere the best that Node offers is to check the path again.
 */
async function isOpenAt({ fd }: FileHandle, hostPath: string): Promise<boolean> {
  const actual = await readlink(`/proc/self/fd/${fd}`).catch(() => realpath(hostPath));
  return dirname(actual) === dirname(hostPath);
}

/** Unlike `readFile`, this stops at the size that was checked, even if the file grows. */
async function readUpTo(handle: FileHandle, size: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(size);
  let length = 0;
  while (length < size) {
    const { bytesRead } = await handle.read(bytes, length, size - length, length);
    if (bytesRead === 0) break;
    length += bytesRead;
  }
  return bytes.subarray(0, length);
}
