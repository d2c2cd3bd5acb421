import type { LineStart, Mark, Place, Section } from '../view.ts';

type ReadRange = (start: number, end: number) => Promise<Uint8Array>;

/** The size of a section, before its edges move to fall between lines. */
export const SECTION_BYTES = 256 * 1024;
/** How far back a section's edge moves to fall between lines. */
const REACH = 64 * 1024;
const LINE_FEED = 10;

/**
 * A large text in sections, which can each be read and decoded alone. Their edges depend only on the
 * content, so no client can have a secret cut in two on its way through `redact`.
 */
export class Sections {
  readonly #count: number;
  readonly #read: ReadRange;
  readonly #size: number;
  readonly #encoding: string;
  /** The bytes of one code unit. */
  readonly #width: number;

  constructor(read: ReadRange, size: number, encoding: string) {
    this.#count = Math.ceil(size / SECTION_BYTES);
    this.#read = read;
    this.#size = size;
    this.#encoding = encoding;
    this.#width = encoding.startsWith('utf-16') ? 2 : 1;
  }

  /** The section that holds a place, and its text. */
  async at(place: Place): Promise<{ section: Section; text: string }> {
    const start = await this.#locate(place);
    const text = await this.#text(start.index);
    const isLast = start.index >= this.#count - 1;
    return { section: { ...start, isLast, lineEnds: text.split('\n').length - 1 }, text };
  }

  async #locate(place: Place): Promise<LineStart> {
    if ('index' in place) return { index: place.index, skip: 0 };
    if (place.line === 1) return { index: 0, linesBefore: 0, skip: 0 };
    return place.line > 0
      ? this.#findLine(place.line, place.from)
      : this.#findLineFromEnd(-place.line);
  }

  /** A stray byte must not put the rest of a log out of reach, so it becomes U+FFFD. */
  async #text(index: number): Promise<string> {
    const decoder = new TextDecoder(this.#encoding, { ignoreBOM: index > 0 });
    return decoder.decode(await this.#bytes(index), { stream: true });
  }

  /** Counts on from a section that is not past the line. */
  async #findLine(line: number, from: Mark = { index: 0 }): Promise<LineStart> {
    for (let { index, linesBefore = 0 } = from; ; index++) {
      const { lineEnds, isEnded } = await this.#lines(index);
      const skip = line - 1 - linesBefore;
      if (skip < lineEnds + (isEnded ? 0 : 1) || index >= this.#count - 1) {
        return { index, linesBefore, skip };
      }
      linesBefore += lineEnds;
    }
  }

  /** Counts back from the end, where the last line is the first. */
  async #findLineFromEnd(lines: number): Promise<LineStart> {
    let wanted = lines;
    for (let index = this.#count - 1; ; index--) {
      const { lineEnds, isEnded } = await this.#lines(index);
      if (index === this.#count - 1 && isEnded) wanted++;
      const skip = Math.max(lineEnds - wanted + 1, 0);
      if (index === 0) return { index, linesBefore: 0, skip };
      if (skip > 0) return { index, skip };
      wanted -= lineEnds;
    }
  }

  async #lines(index: number): Promise<{ lineEnds: number; isEnded: boolean }> {
    if (this.#width > 1) {
      const text = await this.#text(index);
      return { lineEnds: text.split('\n').length - 1, isEnded: text.endsWith('\n') };
    }
    const bytes = await this.#bytes(index);
    let lineEnds = 0;
    for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1))
      lineEnds++;
    return { lineEnds, isEnded: bytes.at(-1) === LINE_FEED };
  }

  async #bytes(index: number): Promise<Uint8Array> {
    const start = index * SECTION_BYTES;
    const end = start + SECTION_BYTES;
    const from = Math.max(start - REACH, 0);
    const bytes = await this.#read(from, Math.max(Math.min(end + 2, this.#size), from));
    return bytes.subarray(
      index === 0 ? 0 : this.#edge(bytes, start - from),
      index >= this.#count - 1 ? bytes.length : this.#edge(bytes, end - from),
    );
  }

  /** The last start of a line within reach before `at`, or else of a character. */
  #edge(bytes: Uint8Array, at: number): number {
    const width = this.#width;
    const [high, low] = this.#encoding === 'utf-16le' ? [1, 0] : [0, 1];
    const unit = (place: number) =>
      width === 1
        ? (bytes[place] ?? 0)
        : ((bytes[place + high] ?? 0) << 8) | (bytes[place + low] ?? 0);
    const last = (isEdge: (place: number) => boolean) => {
      for (let place = at; place > at - REACH; place -= width) if (isEdge(place)) return place;
      return undefined;
    };
    const startsCharacter = (place: number) => {
      if (width === 2) return (unit(place) & 0xfc00) !== 0xdc00;
      // In the older encodings, a byte below the digits is always a whole character.
      return this.#encoding === 'utf-8' ? (unit(place) & 0xc0) !== 0x80 : unit(place - 1) < 0x30;
    };
    return last((place) => unit(place - width) === LINE_FEED) ?? last(startsCharacter) ?? at;
  }
}
