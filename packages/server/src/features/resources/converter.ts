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
