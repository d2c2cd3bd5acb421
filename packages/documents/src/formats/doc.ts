import type { Supplement } from './asides.ts';

/** A DOC file has one run of text, made of these stories. */
const STORIES = [
  'body',
  'footnotes',
  'margins',
  'macros',
  'comments',
  'endnotes',
  'boxes',
  'marginBoxes',
] as const;
/** Where in the file's header (the FIB of MS-DOC) their lengths stand. */
const LENGTHS = 0x4c;
const SMALLEST_SECTOR = 64;

/** The converter reads up to the body's end, so a pass with a longer body gives the stories after it. */
export function ofDoc(bytes: Uint8Array, markdownOf: (bytes: Uint8Array) => string): Supplement {
  const file = Buffer.from(bytes);
  const headers = headersOf(file);
  const upTo = (end: number) => {
    for (const { at, lengths } of headers) {
      const length = lengths.slice(0, end).reduce((sum, each) => sum + each, 0);
      file.fill(0, at, at + 4 * STORIES.length).writeUInt32LE(length, at);
    }
    return markdownOf(file).split('\n');
  };
  const linesOf = (story: (typeof STORIES)[number]) => {
    const index = STORIES.indexOf(story);
    if (!headers.some(({ lengths }) => lengths[index])) return [];
    const [before, after] = [upTo(index), upTo(index + 1)];
    const start = after.findIndex((line, at) => line !== before[at]);
    return start < 0 ? [] : after.slice(start);
  };
  return {
    boxes: linesOf('boxes'),
    margins: [...linesOf('margins'), ...linesOf('marginBoxes')],
    comments: linesOf('comments'),
  };
}

/** A header starts a sector. An embedded document has one too, which the converter does not read. */
function headersOf(file: Buffer): { at: number; lengths: number[] }[] {
  const headers = [];
  for (
    let start = 0;
    start + LENGTHS + 4 * STORIES.length <= file.length;
    start += SMALLEST_SECTOR
  ) {
    // Its signature, and the fixed count of the fields that hold the lengths.
    if (file.readUInt16LE(start) !== 0xa5ec || file.readUInt16LE(start + 0x3e) !== 0x16) continue;
    const at = start + LENGTHS;
    headers.push({ at, lengths: STORIES.map((_, index) => file.readUInt32LE(at + 4 * index)) });
  }
  return headers;
}
