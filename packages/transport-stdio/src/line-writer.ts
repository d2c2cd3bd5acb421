import type { Writable } from 'node:stream';

/** A batch goes out early at this length, so that back-pressure is felt within a tick too. */
const BATCH_LENGTH = 64 * 1024;

/** JSON allows these raw in a string, but some readers end a line there, as Node 24's `readline` does. */
const SEPARATORS = /[\u2028\u2029]/g;

const escapeSeparator = (separator: string): string => `\\u${separator.charCodeAt(0).toString(16)}`;

/** Writes the lines of one tick together: a system call costs more than serving a read. */
export class LineWriter {
  readonly #output: Writable;
  readonly #write: Writable['write'];
  readonly #onRoom: () => void;
  #batch = '';
  #full = false;

  /** `onRoom` runs when the stream takes lines again after it was full. */
  constructor(output: Writable, onRoom: () => void) {
    this.#output = output;
    // Bound now, because the method on standard output is about to be diverted.
    this.#write = output.write.bind(output);
    this.#onRoom = onRoom;
  }

  get full(): boolean {
    return this.#full;
  }

  /** Takes a line in any case, and says whether there is room for more. */
  write(line: string): boolean {
    if (this.#batch === '') process.nextTick(this.#flush);
    this.#batch += `${line}\n`;
    if (this.#batch.length >= BATCH_LENGTH) this.#flush();
    return !this.#full;
  }

  /** Calls `done` when every line has left the stream, or never can. */
  finish(done: () => void): void {
    this.#flush();
    if (this.#output.writable && this.#output.writableLength > 0) this.#write('', done);
    else done();
  }

  readonly #flush = (): void => {
    const batch = this.#batch.replace(SEPARATORS, escapeSeparator);
    this.#batch = '';
    if (batch === '' || !this.#output.writable) return;
    if (this.#write(batch) || this.#full) return;
    this.#full = true;
    this.#output.once('drain', () => {
      this.#full = false;
      this.#onRoom();
    });
  };
}
