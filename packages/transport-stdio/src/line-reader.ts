import { isUtf8 } from 'node:buffer';

/** Stands for a line that is over the limit. */
export const OVERSIZED = Symbol('oversized');
/** Stands for a line in another encoding. */
export const NOT_UTF8 = Symbol('not UTF-8');

// Decoding never gives a lone surrogate, so these can hold the place of a line that is refused.
const OVERSIZED_MARK = '\uD800';
const NOT_UTF8_MARK = '\uD801';

const NEWLINE = 0x0a;
const EMPTY = Buffer.alloc(0);

/** A byte order mark and a carriage return, which do not count towards the limit. */
const FRAMING_BYTES = 4;

/** Cuts a stream into lines, which are taken one at a time so that the reader can stop between any two. */
export class LineReader {
  readonly #maxBytes: number;
  /** Whole lines that have been decoded, and how far they have been taken. */
  #text = '';
  #offset = 0;
  /** Holds the start of a line whose end has not come yet. */
  #partial = EMPTY;
  #partialBytes = 0;
  #skipping = false;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  push(chunk: Uint8Array | string): void {
    const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
    const whole =
      bytes[bytes.length - 1] === NEWLINE ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
    let start = 0;
    if (whole > 0 && (this.#partialBytes > 0 || this.#skipping)) {
      start = bytes.indexOf(NEWLINE) + 1;
      this.#keep(bytes.subarray(0, start - 1));
      this.end();
    }
    this.#append(decode(bytes, start, whole));
    if (whole < bytes.length) this.#keep(bytes.subarray(whole));
  }

  /** Completes the line that has begun, as at the end of input. */
  end(): void {
    if (!this.#skipping) this.#append(`${decode(this.#partial, 0, this.#partialBytes)}\n`);
    this.#partial = EMPTY;
    this.#partialBytes = 0;
    this.#skipping = false;
  }

  /** The next line that is not blank, or `undefined` when more input is needed. */
  next(): string | typeof OVERSIZED | typeof NOT_UTF8 | undefined {
    while (this.#offset < this.#text.length) {
      const end = this.#text.indexOf('\n', this.#offset);
      // `trim` also removes a byte order mark.
      const line = this.#text.slice(this.#offset, end).trim();
      this.#offset = end + 1;
      if (line === NOT_UTF8_MARK) return NOT_UTF8;
      if (line) return line !== OVERSIZED_MARK && this.#fits(line) ? line : OVERSIZED;
    }
    this.#text = '';
    this.#offset = 0;
    return undefined;
  }

  #append(lines: string): void {
    this.#text = this.#text.slice(this.#offset) + lines;
    this.#offset = 0;
  }

  /** A UTF-16 unit takes three bytes at most, so most lines need no counting. */
  #fits(line: string): boolean {
    return line.length * 3 <= this.#maxBytes || Buffer.byteLength(line) <= this.#maxBytes;
  }

  /** Refuses a line as soon as it is too long, and keeps nothing of it from then on. */
  #keep(bytes: Buffer): void {
    if (this.#skipping) return;
    const size = this.#partialBytes + bytes.length;
    if (size > this.#maxBytes + FRAMING_BYTES) {
      this.#partial = EMPTY;
      this.#skipping = true;
      this.#append(`${OVERSIZED_MARK}\n`);
      return;
    }
    // Doubling keeps time and memory linear, however small the chunks are.
    if (size > this.#partial.length) this.#partial = Buffer.concat([this.#partial], 2 * size);
    this.#partial.set(bytes, this.#partialBytes);
    this.#partialBytes = size;
  }
}

/** Decodes lines together. Only a replacement character, which is rare, makes it check each. */
function decode(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString(undefined, start, end);
  if (!text.includes('\uFFFD')) return text;
  return bytes
    .toString('latin1', start, end)
    .split('\n')
    .map((raw) => Buffer.from(raw, 'latin1'))
    .map((line) => (isUtf8(line) ? line.toString() : NOT_UTF8_MARK))
    .join('\n');
}
