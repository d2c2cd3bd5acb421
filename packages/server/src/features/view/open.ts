import {
  type Opened,
  type Part,
  type Place,
  SECTION_BYTES,
  Sections,
} from '@mcp-resources/model-tools';
import { blob, type Content, type Contents, text } from '../../base/content.ts';
import { encodingOf, isText, SAMPLE_BYTES } from '../../base/decode.ts';
import { notFound } from '../../base/errors.ts';
import { decoded, redactContents, UnredactableError } from '../../dispatch/redact.ts';
import { throwIfAborted } from '../../dispatch/request.ts';
import { asMarkdown, convertContents, UnconvertibleError } from '../resources/convert.ts';
import { type AllowedRead, toParts } from '../resources/read.ts';
import { hookOf } from '../resources/source-hooks.ts';

/** `redact` gets a text of up to this size whole, since what it hides may span lines. */
const WHOLE_FOR_REDACT = 16 * 1024 * 1024;
/** A model is given no larger image or audio, so of more bytes than this only the start is read. */
const MOST_BLOB_BYTES = 4_000_000;

/**
 * A resource as redacted text, through its source's `readRange` where that gives it. `isBackground`
 * says that it is one of a search's many.
 */
export function open(read: AllowedRead, isBackground: boolean): Opened {
  const { route, request, closing: signal } = read;
  const { redact, definition } = route.entry;
  const loaded = async (): Promise<Part> => {
    const { contents } = await read.load();
    const converted = await convertContents(contents, definition.convert, { isBackground, signal });
    return { ...converted, ...asText(converted.contents) };
  };
  return {
    uri: route.uri,
    async stat() {
      const context = Object.assign(read.context(), { start: 0, end: 0 });
      const hook = hookOf(definition, 'readRange');
      const range = await hook?.call(definition, read.values as never, context);
      return typeof range === 'object' ? { size: range.size, version: range.version } : undefined;
    },
    async part(place) {
      let part: Part | undefined;
      try {
        part = (await inRanges(read, place, isBackground)) ?? (await loaded());
        if (!redact) return part;
        return { ...part, contents: await redactContents(part.contents, redact, request.auth) };
      } catch (error) {
        if (!(error instanceof UnredactableError || error instanceof UnconvertibleError))
          throw error;
        const refusedType = part && (part.contents[0]?.mimeType ?? 'application/octet-stream');
        return { contents: [], unreadable: error.message, refusedType };
      }
    },
  };
}

/** What a read gave, with its blobs decoded where they spell a text. */
export function asText(given: readonly Contents[]): Part {
  const contents = given.map(decoded);
  const isMisfit = contents.some((part, at) => part !== given[at] && hasMisfit(Object(part).text));
  return { contents, misfit: isMisfit ? 'utf-8' : undefined };
}

async function inRanges(
  read: AllowedRead,
  place: Place,
  isBackground: boolean,
): Promise<Part | undefined> {
  const { route, values, request } = read;
  const { definition, redact } = route.entry;
  const hook = hookOf(definition, 'readRange');
  const ask = (start: number, end: number) =>
    hook?.call(definition, values as never, Object.assign(read.context(), { start, end }));
  const readRange = async (start: number, end: number) => {
    throwIfAborted(request);
    return ask(start, end);
  };
  const bytesOf = async (start: number, end: number) => {
    const range = await readRange(start, end);
    if (typeof range !== 'object') throw notFound(route.uri);
    return range.bytes;
  };

  const first = await readRange(0, SAMPLE_BYTES);
  if (first === 'folder') return { contents: [], isFolder: true };
  if (!first) return undefined;
  const { size, version, mimeType = definition.mimeType } = first;
  const { uri } = route;
  if (definition.convert?.accepts({ uri, mimeType })) {
    // A source may give each caller other bytes under one version.
    const key =
      version && JSON.stringify([uri, version, size, request.auth?.subject, read.tenant()]);
    const all = async () => {
      if (size <= first.bytes.length) return first.bytes;
      // A search's conversions outlive it, so that the next one is whole.
      const range = await (isBackground ? ask : readRange)(0, size);
      if (typeof range !== 'object') throw notFound(uri);
      if (version && range.version !== version)
        throw new UnconvertibleError(`${uri} changed while it was read. Try again.`);
      return range.bytes;
    };
    const document = { uri, mimeType, size, key, isBackground, signal: read.closing, read: all };
    return asMarkdown(uri, await definition.convert.convert(document));
  }
  const encoding = encodingOf(first.bytes, first.encoding);
  const whole = async () => {
    if (size <= first.bytes.length) return first.bytes;
    await request.reserve(size);
    return bytesOf(0, size);
  };
  const partOf = (content: Content, misfit?: boolean): Part => ({
    contents: toParts(content, route),
    size,
    misfit: misfit ? encoding : undefined,
  });

  if (!isText(first.bytes, encoding, mimeType)) {
    const mayBeMedia =
      !redact && size <= MOST_BLOB_BYTES && !/^application\/(?!octet)/.test(mimeType ?? '');
    return partOf(blob(mayBeMedia ? await whole() : first.bytes, mimeType));
  }
  if (size <= (redact ? WHOLE_FOR_REDACT : SECTION_BYTES)) {
    const all = new TextDecoder(encoding).decode(await whole());
    return partOf(text(all, mimeType), hasMisfit(all));
  }
  await request.reserve(SECTION_BYTES);
  const { section, text: lines } = await new Sections(bytesOf, size, encoding).at(place);
  return { ...partOf(text(lines, mimeType), hasMisfit(lines)), section };
}

function hasMisfit(text: string): boolean {
  return text.includes('\uFFFD');
}
