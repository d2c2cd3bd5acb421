import { fromBase64 } from '@mcp-resources/protocol/wire';
import type { Contents } from '../../base/content.ts';
import { ResourceError } from '../../base/errors.ts';

/** A resource that a `Converter` is asked to turn into text. */
export interface SourceDocument {
  readonly uri: string;
  readonly mimeType?: string | undefined;
  /** In bytes. */
  readonly size: number;
  /** Two documents with the same key have the same bytes. Absent where the source gives no `version`. */
  readonly key?: string | undefined;
  /** True for a search, whose many documents should not hold up a read. */
  readonly isBackground?: boolean;
  /** Aborts when the server closes. Until then a conversion may outlive its request, to serve the next. */
  readonly signal?: AbortSignal;
  /** Gives all its bytes. */
  read(this: void): Promise<Uint8Array>;
}

/**
 * A document's Markdown, in which a line such as `<!-- page 3 -->` or `<!-- sheet Costs -->` names the
 * place of the hits below it. Or why it has none, as in "It is locked with a password."
 */
export type Conversion =
  { readonly text: string; readonly isPartial?: boolean } | { readonly problem: string };

/** Gives the model's tools the text of documents, as `documents()` from `@mcp-resources/documents` does. */
export interface Converter {
  /** Whether this is a document to convert. */
  accepts(resource: Pick<SourceDocument, 'uri' | 'mimeType'>): boolean;
  convert(document: SourceDocument): Promise<Conversion>;
}

/** Contents in which each document stands as its Markdown. */
interface Converted {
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
