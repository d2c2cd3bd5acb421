import type { Supplement } from './asides.ts';

const MARGIN = /\{\s*\\(?:header|footer)[lrf]?(?![a-z])/g;
const COMMENT = /\{\s*\\\*\s*\\annotation(?![a-z])/g;

/** The converter reads footnotes, so a second pass gives it the asides as those. */
export function ofRtf(bytes: Uint8Array, markdownOf: (bytes: Uint8Array) => string): Supplement {
  const rtf = Buffer.from(bytes).toString('latin1');
  const asNotes = rtf
    .replace(MARGIN, '{\\footnote @margin@')
    .replace(COMMENT, '{\\footnote @comment@');
  if (asNotes === rtf) return {};
  const notes = markdownOf(Buffer.from(asNotes, 'latin1'))
    .replace(/\\$/gm, '')
    .split(/^\[\^\d+\]: /m);
  const of = (label: string) =>
    notes.filter((note) => note.startsWith(label)).map((note) => note.slice(label.length));
  return { margins: of('@margin@'), comments: of('@comment@') };
}
