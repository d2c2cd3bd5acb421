/** How much may wait for a reader before it counts as behind. It is also the length of a slice. */
export const BUFFER_SIZE = 64 * 1024;

/** Takes a slice, and says whether there is room for more. `isLast` marks the end of a text. */
type Sink = (slice: string, isLast: boolean) => boolean;

/**
 * Hands texts on a slice at a time, as fast as the reader takes them. So a large answer is never
 * encoded whole, and a slow reader can be told from one that has stopped.
 */
export class SlicedWriter {
  readonly #sink: Sink;
  readonly #waiting: string[] = [];
  #isBehind = false;
  #onEnd: (() => void) | undefined;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  /** Whether the reader has to take something before more is handed on. */
  get isBehind(): boolean {
    return this.#isBehind;
  }

  write(text: string): void {
    this.#waiting.push(text);
    this.#pump();
  }

  /** Calls `done` once all that was written has been handed on. */
  end(done: () => void): void {
    this.#onEnd = done;
    this.#pump();
  }

  /** Says that the reader has room again. */
  resume(): void {
    this.#isBehind = false;
    this.#pump();
  }

  #pump(): void {
    while (!this.#isBehind && this.#waiting.length > 0) {
      const text = this.#waiting.shift() as string;
      const end = sliceEnd(text);
      if (end < text.length) this.#waiting.unshift(text.slice(end));
      if (!this.#sink(text.slice(0, end), end === text.length)) this.#isBehind = true;
    }
    const done = this.#onEnd;
    if (!done || this.#waiting.length > 0) return;
    this.#onEnd = undefined;
    done();
  }
}

/** The halves of a surrogate pair stay together, since neither can be encoded alone. */
function sliceEnd(text: string): number {
  if (text.length <= BUFFER_SIZE) return text.length;
  return (text.codePointAt(BUFFER_SIZE - 1) as number) > 0xffff ? BUFFER_SIZE + 1 : BUFFER_SIZE;
}
