import {
  type ByteRange,
  blob,
  type Content,
  type ReadContext,
  ResourceError,
  text,
} from '@mcp-resources/server';
import { decode, looksLikeText } from './encodings.ts';
import { isAbsent, isDenied } from './faults.ts';
import { mediaTypeOf } from './media-types.ts';
import { type OpenFile, openFile, readBytes } from './open-file.ts';
import type { Settings } from './options.ts';
import { readFolder } from './read-folder.ts';
import { mayFollow } from './rules.ts';
import type { Entry, Tree } from './tree.ts';

type Context = ReadContext<{ path: string }>;
export type RangeContext = Context & { readonly start: number; readonly end: number };

const BASE64_GROWTH = 4 / 3;

/** A file's content or a folder's entries; `undefined` where nothing is served. */
export async function readPath(
  tree: Tree,
  path: string,
  settings: Settings,
  context: Context,
): Promise<Content | undefined> {
  const entry = await findAllowed(tree, path, context);
  return entry && readEntry(tree, entry, settings, context);
}

export function readEntry(
  tree: Tree,
  entry: Entry,
  settings: Settings,
  context: Context,
): Promise<Content | undefined> {
  const reading = entry.isFolder
    ? readFolder(tree, entry, context)
    : readFile(tree, entry, settings, context);
  return reading.catch((cause) => explain(cause, context));
}

/** Some of a file's bytes. `maxFileSize` is there to bound an answer, so it spares these. */
export async function readPathRange(
  tree: Tree,
  path: string,
  settings: Settings,
  context: RangeContext,
): Promise<ByteRange | 'folder' | undefined> {
  const entry = await findAllowed(tree, path, context);
  return entry && readEntryRange(tree, entry, settings, context);
}

export async function readEntryRange(
  tree: Tree,
  entry: Entry,
  settings: Settings,
  context: RangeContext,
): Promise<ByteRange | 'folder' | undefined> {
  if (entry.isFolder) return 'folder';
  return withFile(tree, entry, async (file) => {
    const encoding = settings.encodingOf(entry.realPath);
    const bytes = await readBytes(file, context.start, context.end);
    const mimeType = mediaTypeOf(entry.path, looksLikeText(bytes, encoding));
    return { bytes, size: file.size, version: file.version, mimeType, encoding };
  }).catch((cause) => explain(cause, context));
}

async function findAllowed(tree: Tree, path: string, context: Context): Promise<Entry | undefined> {
  const entry = await tree.find(path);
  return entry && (await mayFollow(entry, context)) ? entry : undefined;
}

function explain(cause: unknown, { uri }: Context): undefined {
  if (isAbsent(cause)) return undefined;
  throw isDenied(cause) ? new ResourceError(`No permission to read ${uri}`, { cause }) : cause;
}

export async function withFile<T>(
  tree: Tree,
  entry: Entry,
  use: (file: OpenFile) => Promise<T>,
): Promise<T | undefined> {
  const file = await openFile(tree, entry);
  try {
    return file && (await use(file));
  } finally {
    await file?.handle.close();
  }
}

async function readFile(
  tree: Tree,
  entry: Entry,
  settings: Settings,
  context: Context,
): Promise<Content | undefined> {
  const { path, size = 0 } = entry;
  checkFileSize(entry, size, settings);
  // Before the file opens, so that reads which wait hold no descriptor.
  await context.reserve(Math.ceil(size * BASE64_GROWTH));
  return withFile(tree, entry, async (file) => {
    checkFileSize(entry, file.size, settings);
    const bytes = await readBytes(file);
    const decoded = decode(bytes, settings.encodingOf(entry.realPath), settings.keepsMark);
    return decoded === undefined
      ? blob(bytes.toString('base64'), mediaTypeOf(path, false))
      : text(decoded, mediaTypeOf(path, true));
  });
}

function checkFileSize({ path }: Entry, size: number, { maxFileSize }: Settings): void {
  if (size <= maxFileSize) return;
  throw new ResourceError(
    `${path} is too large to read: it has ${size} bytes, and the limit is ${maxFileSize}`,
    { data: { size, maxFileSize } },
  );
}
