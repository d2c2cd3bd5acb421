/** The text that stands outside a document's flow, which the converter leaves out. */
interface Asides {
  readonly boxes?: readonly string[];
  /** Headers and footers. */
  readonly margins?: readonly string[];
  readonly comments?: readonly string[];
}

/** What the converter would miss in a document. */
export interface Supplement extends Asides {
  /** The document in a form that converts rightly, if it needs one. */
  readonly mended?: Uint8Array | undefined;
}

/** A text with its asides below it, each kind under a heading. */
export function withAsides(text: string, asides: Asides): string {
  const { boxes = [], margins = [], comments = [] } = asides;
  // Each section of a document may repeat the same header.
  const lines = new Set(margins.flatMap((margin) => margin.split('\n')));
  return [
    text,
    section('Text boxes', boxes),
    section('Headers and footers', [...lines]),
    section('Comments', comments),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function comment(author: string | null | undefined, text: string): string {
  return author ? `${author}: ${text}` : text;
}

function section(heading: string, items: readonly string[]): string {
  const lines = items
    .filter((item) => /[\p{L}\p{N}]/u.test(item))
    .map((item) => `- ${item.replace(/\s+/g, ' ').trim()}`);
  return lines.length > 0 ? `# ${heading}\n\n${lines.join('\n')}` : '';
}
