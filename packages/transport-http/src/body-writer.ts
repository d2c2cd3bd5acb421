import { SlicedWriter } from '@mcp-resources/transport-shared';
import type { HttpIo } from './http-io.ts';

/** Writes a response's body at its reader's pace, and drops a reader that takes nothing for `timeoutMs`. */
export class BodyWriter {
  readonly #io: HttpIo;
  readonly #timeoutMs: number;
  readonly #slices: SlicedWriter;
  /** All that were set since the reader last took something. */
  #deadlines: ReturnType<typeof setTimeout>[] = [];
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
    if (this.isBehind && this.#deadlines.length === 0) this.awaitReader();
  }

  end(): void {
    this.#isEnding = true;
    this.awaitReader();
    this.#slices.end(() => this.#io.end());
  }

  /** Drops the reader unless it takes something in time. */
  awaitReader(): void {
    if (this.#isOver) return;
    const deadlines = this.#deadlines;
    // On workerd, a timer that another request has set cannot be cleared.
    const expire = () => deadlines === this.#deadlines && this.#io.destroy();
    deadlines.push(setTimeout(expire, this.#timeoutMs));
  }

  drained(): void {
    this.#clearDeadlines();
    this.#slices.resume();
    if (this.isBehind || this.#isEnding) this.awaitReader();
  }

  finished(): void {
    this.#isOver = true;
    this.#clearDeadlines();
  }

  #clearDeadlines(): void {
    for (const deadline of this.#deadlines) clearTimeout(deadline);
    this.#deadlines = [];
  }
}
