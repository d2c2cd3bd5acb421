import { blob, type Content, text } from '../../base/content.ts';
import { notFound } from '../../base/errors.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import type { ByteRange } from '../resources/source-hooks.ts';
import { decode, encodingOf, endsAsLatin1 } from './decoding.ts';
import { type BlobFacts, imageTypeOf, MOST_MEDIA_BYTES } from './media.ts';
import { type LineStart, type Mark, type ReadRange, SECTION_BYTES, Sections } from './sections.ts';

/** A section by its number, or the one in which a line starts. A negative line counts from the end. */
export type Place = { readonly index: number } | { readonly line: number; readonly from?: Mark };

/** What `readRange` gave: all of a resource, or with `section` one section of its text. */
export interface Ranged {
  readonly content: Content;
  readonly section?: LineStart & { readonly isLast: boolean; readonly size: number };
  readonly blobFacts?: BlobFacts;
}

/** Enough to tell text from bytes, and all of most files. */
const FIRST_BYTES = 16 * 1024;

/** Reads through a source's `readRange`: text of up to `wholeBytes` whole, and of more only a section. */
export async function loadRange(
  readRange: (start: number, end: number) => Promise<ByteRange | undefined>,
  place: Place,
  wholeBytes: number,
  uri: string,
  request: McpRequest,
): Promise<Ranged | undefined> {
  const first = await readRange(0, FIRST_BYTES);
  if (!first) return undefined;
  const { size, mimeType } = first;
  const encoding = encodingOf(first.bytes, first.encoding);
  const read: ReadRange = async (start, end) => {
    throwIfAborted(request);
    const range = await readRange(start, end);
    if (!range) throw notFound(uri);
    return range;
  };
  const readAll = async () => {
    await request.reserve(size);
    return (await read(0, size)).bytes;
  };
  const asBlob = (bytes: Uint8Array) => ({
    content: blob(bytes, mimeType),
    blobFacts: { size, encoding },
  });
  const asText = (bytes: Uint8Array) => {
    const decoded = decode(bytes, encoding);
    const isText = decoded !== undefined && !endsAsLatin1(bytes, decoded);
    return isText ? { content: text(decoded, mimeType) } : undefined;
  };

  if (size <= FIRST_BYTES) return asText(first.bytes) ?? asBlob(first.bytes);
  if (decode(first.bytes, encoding) === undefined) {
    const start = String.fromCharCode(...first.bytes.subarray(0, 12));
    const isMedia = imageTypeOf(start) || mimeType?.startsWith('audio/');
    return asBlob(isMedia && size <= MOST_MEDIA_BYTES ? await readAll() : first.bytes);
  }
  if (size <= wholeBytes) {
    const bytes = await readAll();
    // A large text forgives a stray byte, whether it is read whole or in sections.
    if (size > SECTION_BYTES) {
      return { content: text(new TextDecoder(encoding).decode(bytes, { stream: true }), mimeType) };
    }
    return asText(bytes) ?? asBlob(first.bytes);
  }

  await request.reserve(SECTION_BYTES);
  const sections = new Sections(read, size, encoding);
  const start = await locate(sections, place);
  const section = { ...start, size, isLast: start.index >= sections.count - 1 };
  return { content: text(await sections.text(start.index), mimeType), section };
}

function locate(sections: Sections, place: Place): LineStart | Promise<LineStart> {
  if ('index' in place) return { index: place.index, skip: 0 };
  if (place.line === 1) return { index: 0, linesBefore: 0, skip: 0 };
  return place.line > 0
    ? sections.findLine(place.line, place.from)
    : sections.findLineFromEnd(-place.line);
}
