import { setTimeout as sleep } from 'node:timers/promises';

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

/** Runs tasks one at a time, in the order of their coming. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<Result>(task: () => Promise<Result>): Promise<Result> {
    const done = this.#last.then(task);
    this.#last = done.catch(() => {});
    return done;
  }
}

const SWEEP_REST_MS = 2000;
/** What a sweep rests for each path that it has looked at: at most 100 are looked at in a second. */
const REST_MS_A_PATH = 10;

/**
 * Goes over the items again and again, slowly, until the signal aborts.
 *
 * @param look Gives the number of paths that it looked at, and does not reject.
 */
export async function sweep<Item>(
  items: () => Iterable<Item>,
  look: (item: Item) => Promise<number>,
  signal: AbortSignal,
): Promise<void> {
  let owedMs = 0;
  async function rest(): Promise<boolean> {
    await sleep(Math.max(owedMs, SWEEP_REST_MS), 0, { signal }).catch(() => {});
    owedMs = 0;
    return !signal.aborted;
  }
  while (await rest()) {
    for (const item of items()) {
      if (owedMs >= SWEEP_REST_MS && !(await rest())) return;
      owedMs += REST_MS_A_PATH * (await look(item));
    }
  }
}
