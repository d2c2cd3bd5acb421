const EMPTY = new Uint8Array(0);

/** Gathers a body in one buffer: a list of its chunks would cost far more than tiny chunks hold. */
export class Collector {
  readonly #limit: number;
  #buffer: Uint8Array = EMPTY;
  #size = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Returns `false`, and leaves the chunk out, if it would take the body past the limit. */
  add(chunk: Uint8Array): boolean {
    const size = this.#size + chunk.byteLength;
    if (size > this.#limit) return false;
    // Most bodies are one chunk, which needs no copy. Being full, it is never written to.
    if (this.#size === 0) this.#buffer = chunk;
    else {
      if (size > this.#buffer.byteLength) this.#grow(size);
      this.#buffer.set(chunk, this.#size);
    }
    this.#size = size;
    return true;
  }

  /** Gives the body, and lets go of it. */
  take(): Uint8Array {
    const buffer = this.#buffer;
    const size = this.#size;
    this.#buffer = EMPTY;
    this.#size = 0;
    return size === buffer.byteLength ? buffer : buffer.subarray(0, size);
  }

  #grow(size: number): void {
    const larger = new Uint8Array(Math.min(2 * size, this.#limit));
    larger.set(this.#buffer);
    this.#buffer = larger;
  }
}
