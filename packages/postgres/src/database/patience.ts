/** Waits for one thing after another, and gives up on any that is slow or when the signal aborts. */
export class Patience {
  readonly #signal: AbortSignal | undefined;
  readonly #timer: NodeJS.Timeout;
  #giveUp: ((reason: unknown) => void) | undefined;
  readonly #onAbort = () => this.#giveUp?.(this.#signal?.reason);

  constructor(ms: number, signal: AbortSignal | undefined) {
    this.#signal = signal;
    const onTimeout = () => this.#giveUp?.(new Error(`no connection or answer in ${ms} ms`));
    this.#timer = setTimeout(onTimeout, ms);
    signal?.addEventListener('abort', this.#onAbort);
  }

  wait<T>(promise: Promise<T>): Promise<T> {
    this.#timer.refresh();
    return new Promise((resolve, reject) => {
      this.#giveUp = reject;
      promise.then(resolve, reject);
    });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener('abort', this.#onAbort);
  }
}
