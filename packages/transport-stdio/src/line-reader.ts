import { StringDecoder } from 'node:string_decoder';

/** Stands for a line that is over the limit. */
export const OVERSIZED = Symbol('oversized');

/** A byte order mark and a carriage return, which do not count towards the limit. */
const FRAMING_BYTES = 4;

/** Cuts a stream into lines, which are taken one at a time so that the reader can stop between any two. */
export class LineReader {
  readonly #maxBytes: number;
  readonly #decoder = new StringDecoder();
  #text = '';
  #offset = 0;
  /** The start of a line whose end has not come yet. */
  #partial = '';
  #partialBytes = 0;
  #skipping = false;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  push(chunk: Uint8Array | string): void {
    this.#text = this.#text.slice(this.#offset) + this.#decoder.write(chunk);
    this.#offset = 0;
  }

  /** Completes a last line that has no newline. */
  end(): void {
    this.push(`${this.#decoder.end()}\n`);
  }

  /** The next line that is not blank, or `undefined` when more input is needed. */
  next(): string | typeof OVERSIZED | undefined {
    for (;;) {
      const end = this.#text.indexOf('\n', this.#offset);
      if (end === -1) return this.#keepRest();

      // `trim` also removes a byte order mark.
      const line = (this.#partial + this.#text.slice(this.#offset, end)).trim();
      this.#offset = end + 1;
      this.#partial = '';
      this.#partialBytes = 0;
      if (this.#skipping) this.#skipping = false;
      else if (line) return this.#fits(line) ? line : OVERSIZED;
    }
  }

  /** Refuses a line as soon as it is too long, and keeps nothing of it from then on. */
  #keepRest(): typeof OVERSIZED | undefined {
    const rest = this.#text.slice(this.#offset);
    this.#text = '';
    this.#offset = 0;
    if (this.#skipping) return undefined;

    this.#partial += rest;
    this.#partialBytes += Buffer.byteLength(rest);
    if (this.#partialBytes <= this.#maxBytes + FRAMING_BYTES) return undefined;
    this.#partial = '';
    this.#skipping = true;
    return OVERSIZED;
  }

  /** A UTF-16 unit takes three bytes at most, so most lines need no counting. */
  #fits(line: string): boolean {
    return line.length * 3 <= this.#maxBytes || Buffer.byteLength(line) <= this.#maxBytes;
  }
}
