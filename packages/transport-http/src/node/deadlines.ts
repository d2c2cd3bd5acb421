/** Something that must not wait for ever. */
export interface Waiter {
  timedOut(): void;
}

/** One time-out for many waiters on one timer, since nearly all are done within microseconds. */
export class Deadlines {
  readonly #timeoutMs: number;
  /** When each is due, soonest first. */
  readonly #waiters = new Map<Waiter, number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** Starts the time of a waiter, unless it is running. */
  add(waiter: Waiter): void {
    if (!this.#waiters.has(waiter)) this.#waiters.set(waiter, performance.now() + this.#timeoutMs);
    this.#timer ??= this.#sweepIn(this.#timeoutMs);
  }

  delete(waiter: Waiter): void {
    this.#waiters.delete(waiter);
  }

  #sweepIn(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.#sweep(), ms).unref();
  }

  #sweep(): void {
    const now = performance.now();
    for (const [waiter, due] of this.#waiters) {
      if (due > now) {
        this.#timer = this.#sweepIn(due - now);
        return;
      }
      this.#waiters.delete(waiter);
      waiter.timedOut();
    }
    this.#timer = undefined;
  }
}
