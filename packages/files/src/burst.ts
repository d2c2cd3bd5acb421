/** Runs an action once for many triggers: when they pause, or when they have gone on for too long. */
export class Burst {
  readonly #action: () => void;
  readonly #pauseMs: number;
  readonly #longestMs: number;
  #timers: { pause: NodeJS.Timeout; longest: NodeJS.Timeout } | undefined;

  constructor(action: () => void, { pauseMs, longestMs }: { pauseMs: number; longestMs: number }) {
    this.#action = action;
    this.#pauseMs = pauseMs;
    this.#longestMs = longestMs;
  }

  trigger(): void {
    this.#timers?.pause.refresh();
    this.#timers ??= {
      pause: setTimeout(() => this.#end(), this.#pauseMs),
      longest: setTimeout(() => this.#end(), this.#longestMs),
    };
  }

  cancel(): void {
    clearTimeout(this.#timers?.pause);
    clearTimeout(this.#timers?.longest);
    this.#timers = undefined;
  }

  #end(): void {
    this.cancel();
    this.#action();
  }
}
