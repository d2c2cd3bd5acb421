/** A Markdown section, or a run of lines. */
export interface Passage {
  /** The number of its first line. */
  readonly line: number;
  /** Its lines, without its heading. */
  readonly lines: readonly string[];
  /** The headings that it stands under, the nearest last. */
  readonly headings: readonly string[];
}

/** In characters. A passage ends at the first empty line after this, or at any line after twice this. */
const LENGTH = 1500;
const HEADING = /^(#{1,6})[ \t]+(\S.*)/;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
const FENCE = /^\s*(`{3,}|~{3,})/;

/** Cuts some lines of a text into passages. */
export function* passagesOf(
  lines: readonly string[],
  firstLine: number,
  isMarkdown: boolean,
): Generator<Passage> {
  const headings = isMarkdown ? headingsIn(lines) : new Map<number, Heading>();
  let above: Heading[] = [];
  let start = 0;
  let length = 0;
  const passage = (from: number, own: readonly string[]): Passage => ({
    line: firstLine + from,
    lines: own,
    headings: above.map(({ text }) => text),
  });

  for (const [index, line] of lines.entries()) {
    const heading = headings.get(index);
    const isLong = line.length > 2 * LENGTH;
    if (heading || isLong || length > (line.trim() === '' ? LENGTH : 2 * LENGTH)) {
      if (length > 0) yield passage(start, lines.slice(start, index));
      start = heading || isLong ? index + 1 : index;
      length = 0;
    }
    if (heading) above = [...above.filter(({ level }) => level < heading.level), heading];
    else if (isLong) for (const piece of piecesOf(line)) yield passage(index, [piece]);
    else length += line.trim().length;
  }
  if (length > 0) yield passage(start, lines.slice(start));
  // A heading with nothing under it can still be what is looked for.
  else if (above.length > 0) yield passage(Math.max(start - 1, 0), []);
}

interface Heading {
  readonly level: number;
  readonly text: string;
}

function headingsIn(lines: readonly string[]): Map<number, Heading> {
  const headings = new Map<number, Heading>();
  let fence: string | undefined;
  for (const [index, line] of lines.entries()) {
    const [, mark] = FENCE.exec(line) ?? [];
    if (mark && !fence) fence = mark;
    else if (fence && mark?.startsWith(fence)) fence = undefined;
    if (fence || mark || line.length > LENGTH) continue;

    const [, hashes, text] = HEADING.exec(line) ?? [];
    const next = lines[index + 1] ?? '';
    if (hashes && text) headings.set(index, { level: hashes.length, text });
    else if (UNDERLINE.test(next) && line.trim() !== '' && !lines[index - 1]?.trim()) {
      headings.set(index, { level: next.startsWith('=') ? 1 : 2, text: line.trim() });
    }
  }
  return headings;
}

/** A long line, cut after a space where one is near. */
function* piecesOf(line: string): Generator<string> {
  for (let start = 0; start < line.length; ) {
    const window = line.slice(start, start + 2 * LENGTH);
    const piece = window.slice(0, window.indexOf(' ', LENGTH) + 1 || window.length);
    yield piece;
    start += piece.length;
  }
}
