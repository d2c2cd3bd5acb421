import { isUtf8 } from 'node:buffer';

/** Stands for a line that is over the limit. */
export const OVERSIZED = Symbol('oversized');
/** Stands for a line in another encoding. */
export const NOT_UTF8 = Symbol('not UTF-8');

type Line = string | typeof OVERSIZED | typeof NOT_UTF8;

const NEWLINE = 0x0a;
const EMPTY = Buffer.alloc(0);

/** A byte order mark and a carriage return, which do not count towards the limit. */
const FRAMING_BYTES = 4;

/** Cuts a stream into lines, which are taken one at a time so that the reader can stop between any two. */
export class LineReader {
  readonly #maxBytes: number;
  #lines: Line[] = [];
  #taken = 0;
  /** Holds the start of a line whose end has not come yet. */
  #partial = EMPTY;
  #partialBytes = 0;
  #skipping = false;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  push(chunk: Uint8Array | string): void {
    const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
    const last = bytes.lastIndexOf(NEWLINE);
    let start = 0;
    if (last >= 0 && (this.#partialBytes > 0 || this.#skipping)) {
      start = bytes.indexOf(NEWLINE) + 1;
      this.#keep(bytes.subarray(0, start - 1));
      this.end();
    }
    if (start < last) this.#decode(bytes.subarray(start, last));
    if (last + 1 < bytes.length) this.#keep(bytes.subarray(last + 1));
  }

  /** Completes the line that has begun, as at the end of input. */
  end(): void {
    if (!this.#skipping) this.#decode(this.#partial.subarray(0, this.#partialBytes));
    this.#partial = EMPTY;
    this.#partialBytes = 0;
    this.#skipping = false;
  }

  /** The next line that is not blank, or `undefined` when more input is needed. */
  next(): Line | undefined {
    if (this.#taken < this.#lines.length) return this.#lines[this.#taken++];
    this.#lines = [];
    this.#taken = 0;
    return undefined;
  }

  /** Decodes whole lines together, and takes them apart as bytes only to find the one at fault. */
  #decode(bytes: Buffer): void {
    if (isUtf8(bytes)) {
      for (const text of bytes.toString().split('\n')) this.#add(text);
      return;
    }
    for (const raw of bytes.toString('latin1').split('\n')) {
      const line = Buffer.from(raw, 'latin1');
      if (isUtf8(line)) this.#add(line.toString());
      else this.#lines.push(NOT_UTF8);
    }
  }

  #add(text: string): void {
    // `trim` also removes a byte order mark.
    const line = text.trim();
    // A UTF-16 unit takes three bytes at most, so most lines need no counting.
    const fits = line.length * 3 <= this.#maxBytes || Buffer.byteLength(line) <= this.#maxBytes;
    if (line) this.#lines.push(fits ? line : OVERSIZED);
  }

  /** Refuses a line as soon as it is too long, and keeps nothing of it from then on. */
  #keep(bytes: Buffer): void {
    if (this.#skipping) return;
    const size = this.#partialBytes + bytes.length;
    if (size > this.#maxBytes + FRAMING_BYTES) {
      this.#partial = EMPTY;
      this.#skipping = true;
      this.#lines.push(OVERSIZED);
      return;
    }
    // Doubling keeps time and memory linear, however small the chunks are.
    if (size > this.#partial.length) this.#partial = Buffer.concat([this.#partial], 2 * size);
    this.#partial.set(bytes, this.#partialBytes);
    this.#partialBytes = size;
  }
}
