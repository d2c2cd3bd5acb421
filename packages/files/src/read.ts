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

const BASE64_GROWTH = 4 / 3;
/** A control character takes six bytes in JSON. */
const MOST_JSON_GROWTH = 6;
/** Room for what an answer holds beside the content and its URI. */
const ENVELOPE_BYTES = 4096;

/** A file's content or a folder's entries; `undefined` where nothing is served. */
export function readPath(
  tree: Tree,
  path: string,
  settings: Settings,
  context: Context,
): Promise<Content | undefined> {
  return withEntry(tree, path, context, async (entry) => {
    const content = await (entry.isFolder
      ? readFolder(tree, entry, context)
      : readFile(tree, entry, settings, context));
    if (content) checkAnswerSize(content, settings, context);
    return content;
  });
}

/** Some of a file's bytes. The default `maxFileSize` is there to bound an answer, so it spares these. */
export function readPathRange(
  tree: Tree,
  path: string,
  settings: Settings,
  context: Context & { readonly start: number; readonly end: number },
): Promise<ByteRange | undefined> {
  return withEntry(tree, path, context, async (entry) => {
    if (entry.isFolder) return undefined;
    return withFile(tree, entry, async (file) => {
      if (settings.isMaxFileSizeSet) checkFileSize(entry, file.size, settings);
      const bytes = await readBytes(file, context.start, context.end);
      const mimeType = mediaTypeOf(entry.path, looksLikeText(bytes, settings.encoding));
      return { bytes, size: file.size, mimeType, encoding: settings.encoding };
    });
  });
}

async function withEntry<T>(
  tree: Tree,
  path: string,
  context: Context,
  use: (entry: Entry) => Promise<T | undefined>,
): Promise<T | undefined> {
  const entry = await tree.find(path);
  if (!entry || !(await mayFollow(entry, context))) return undefined;
  try {
    return await use(entry);
  } catch (cause) {
    if (isAbsent(cause)) return undefined;
    if (isDenied(cause)) throw new ResourceError(`No permission to read ${context.uri}`, { cause });
    throw cause;
  }
}

async function withFile<T>(
  tree: Tree,
  entry: Entry,
  use: (file: OpenFile) => Promise<T>,
): Promise<T | undefined> {
  const file = await openFile(tree.hostPath(entry));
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
  await context.reserve?.(Math.ceil(size * BASE64_GROWTH));
  return withFile(tree, entry, async (file) => {
    checkFileSize(entry, file.size, settings);
    const bytes = await readBytes(file);
    const decoded = decode(bytes, settings.encoding);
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

/** Escapes and long names can take an answer past the size at which a client hangs up. */
function checkAnswerSize(content: Content, { maxFileSize }: Settings, context: Context): void {
  const { uri, maxResponseSize } = context;
  // Whoever raised `maxFileSize` past that size has a client that takes more.
  if (!maxResponseSize || maxFileSize > maxResponseSize || !('text' in content)) return;
  const rest = Buffer.byteLength(uri) + ENVELOPE_BYTES;
  if (content.text.length * MOST_JSON_GROWTH + rest <= maxResponseSize) return;
  const size = Buffer.byteLength(JSON.stringify(content.text)) + rest;
  if (size <= maxResponseSize) return;
  throw new ResourceError(
    `${uri} is too large to read on this connection: as JSON it has about ${size} bytes, and the client takes ${maxResponseSize}`,
    { data: { size, maxResponseSize } },
  );
}
