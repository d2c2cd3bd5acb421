import { fromBase64 } from '../../base/base64.ts';
import type { Contents } from '../../base/content.ts';
import { ResourceError } from '../../base/errors.ts';
import type { Conversion, Converter, SourceDocument } from './converter.ts';

/** Contents in which each document stands as its Markdown. */
export interface Converted {
  readonly contents: Contents[];
  /** Whether some pages could not be read. */
  readonly isPartial?: boolean | undefined;
}

/** The error for a document that gives no text. */
export class UnconvertibleError extends ResourceError {}

export function asMarkdown(uri: string, conversion: Conversion): Converted {
  if ('problem' in conversion)
    throw new UnconvertibleError(`${uri} cannot be read as text. ${conversion.problem}`);
  const { text, isPartial } = conversion;
  return { contents: [{ uri, mimeType: 'text/markdown', text }], isPartial };
}

/** Converts the documents among what a handler gave. */
export async function convertContents(
  given: readonly Contents[],
  converter: Converter | undefined,
  how: Pick<SourceDocument, 'isBackground' | 'signal'>,
): Promise<Converted> {
  const convert = async (part: Contents): Promise<Converted> => {
    const { uri, mimeType } = part;
    if (!converter?.accepts({ uri, mimeType })) return { contents: [part] };
    const bytes = 'text' in part ? new TextEncoder().encode(part.text) : fromBase64(part.blob);
    const document = { uri, mimeType, size: bytes.length, ...how, read: async () => bytes };
    return asMarkdown(uri, await converter.convert(document));
  };
  const parts = await Promise.all(given.map(convert));
  const isPartial = parts.some((part) => part.isPartial);
  return { contents: parts.flatMap((part) => part.contents), isPartial };
}
