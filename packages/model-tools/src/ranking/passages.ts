import { type Heading, type HeadingAt, headingsOf, isRule } from './headings.ts';

/** What stands under a heading, or a run of lines. */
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
/** A slide need not have a title, and does not stand under that of the one before. */
const NEW_SLIDE: Heading = { level: 0, text: '' };

/** Cuts one text into passages. A large one comes in parts, and a heading or code may run on into the next. */
export class Outline {
  readonly #headingAt: HeadingAt;
  #above: Heading[] = [];
  #place: string | undefined;

  constructor(mimeType: string | undefined) {
    this.#headingAt = headingsOf(mimeType);
  }

  /** The passages of the next part. */
  *passages(
    lines: readonly string[],
    firstLine: number,
    placeOf: (line: number) => string | undefined,
  ): Generator<Passage> {
    let start = 0;
    let length = 0;
    const passage = (from: number, own: readonly string[]): Passage => ({
      line: firstLine + from,
      lines: own,
      headings: this.#above.map(({ text }) => text),
    });
    // This may underline a heading that ended the last part. No heading is better than a wrong one.
    if (isRule(lines[0] ?? '')) this.#above = [];

    for (const [index, line] of lines.entries()) {
      const heading = this.#headingAt(lines, index) ?? this.#slideAt(placeOf(firstLine + index));
      const isLong = line.length > 2 * LENGTH;
      if (heading || isLong || length > (line.trim() === '' ? LENGTH : 2 * LENGTH)) {
        if (length > 0) yield passage(start, lines.slice(start, index));
        start = heading || isLong ? index + 1 : index;
        length = 0;
      }
      if (heading) {
        this.#above = [...this.#above.filter(({ level }) => level < heading.level), heading];
      } else if (isLong) for (const piece of piecesOf(line)) yield passage(index, [piece]);
      else length += line.trim().length;
    }
    if (length > 0) yield passage(start, lines.slice(start));
    // A heading with nothing under it can still be what is looked for.
    else if (this.#above.length > 0) yield passage(Math.max(start - 1, 0), []);
  }

  #slideAt(place: string | undefined): Heading | undefined {
    if (place === this.#place) return undefined;
    this.#place = place;
    return place?.startsWith('slide') ? NEW_SLIDE : undefined;
  }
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
