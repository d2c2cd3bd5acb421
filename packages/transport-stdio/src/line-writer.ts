import type { Writable } from 'node:stream';
import { BUFFER_SIZE, escapeLineBreaks } from '@mcp-resources/transport-shared';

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
    if (line.length > BUFFER_SIZE) {
      // Joining it to the batch would copy it.
      this.#flush();
      this.#send(line);
      this.#send('\n');
    } else {
      if (this.#batch === '') process.nextTick(this.#flush);
      this.#batch += `${line}\n`;
      // A long batch goes out early, so that back-pressure is felt within a tick too.
      if (this.#batch.length >= BUFFER_SIZE) this.#flush();
    }
    return !this.#full;
  }

  /** Calls `done` when every line has left the stream, or never can. */
  finish(done: () => void): void {
    this.#flush();
    if (this.#output.writable && this.#output.writableLength > 0) this.#write('', done);
    else done();
  }

  readonly #flush = (): void => {
    const batch = this.#batch;
    this.#batch = '';
    if (batch !== '') this.#send(batch);
  };

  #send(text: string): void {
    if (!this.#output.writable || this.#write(escapeLineBreaks(text)) || this.#full) return;
    this.#full = true;
    this.#output.once('drain', () => {
      this.#full = false;
      this.#onRoom();
    });
  }
}
