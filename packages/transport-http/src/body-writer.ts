import { SlicedWriter } from '@mcp-resources/transport-shared';
import type { HttpIo } from './http-io.ts';

/** Writes a response's body at its reader's pace, and drops a reader that takes nothing for `timeoutMs`. */
export class BodyWriter {
  readonly #io: HttpIo;
  readonly #timeoutMs: number;
  readonly #slices: SlicedWriter;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #isEnding = false;
  #isOver = false;

  /** `encode` is applied to each slice. */
  constructor(io: HttpIo, timeoutMs: number, encode = (slice: string) => slice) {
    this.#io = io;
    this.#timeoutMs = timeoutMs;
    this.#slices = new SlicedWriter((slice) => io.write(encode(slice)));
  }

  get isBehind(): boolean {
    return this.#slices.isBehind;
  }

  write(text: string): void {
    this.#slices.write(text);
    if (this.isBehind) this.awaitReader();
  }

  end(): void {
    this.#isEnding = true;
    this.awaitReader();
    this.#slices.end(() => this.#io.end());
  }

  /** Starts the reader's time, unless it is running. */
  awaitReader(): void {
    if (!this.#isOver) this.#deadline ??= setTimeout(() => this.#io.destroy(), this.#timeoutMs);
  }

  drained(): void {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    this.#slices.resume();
    if (this.isBehind || this.#isEnding) this.awaitReader();
  }

  finished(): void {
    this.#isOver = true;
    clearTimeout(this.#deadline);
  }
}
