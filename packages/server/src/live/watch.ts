import { attempt, isPending } from '../awaitable.ts';
import type { Report } from '../errors.ts';
import type { WatchContext, WatchResult } from '../resources/definition.ts';

/** A user's watch, from its start to its clean-up. */
export interface Watch {
  /** Settles when the user's function has returned. It is absent once that is known to be so. */
  readonly starting: Promise<void> | undefined;
  stop(): void;
}

/** Runs watches, so that two for the same thing never overlap and every clean-up runs once. */
export class Watches {
  readonly #report: Report;
  /** The watches that were stopped and have not finished cleaning up, by what they watched. */
  readonly #stopping = new Map<string, Promise<unknown>>();

  constructor(report: Report) {
    this.#report = report;
  }

  /** A failure to start rejects `starting`, unless the watch was stopped by then. */
  start(key: string, begin: (context: WatchContext) => WatchResult, notify: () => void): Watch {
    const controller = new AbortController();
    const { signal } = controller;
    const report = this.#report;
    const context = { signal, report, notify: () => void (signal.aborted || notify()) };
    let cleanUp: unknown;

    const run = async () => {
      const predecessor = this.#stopping.get(key);
      if (predecessor) await predecessor;
      if (signal.aborted) return;
      try {
        cleanUp = await begin(context);
      } catch (error) {
        if (signal.aborted) return;
        controller.abort();
        throw error;
      }
      watch.starting = undefined;
    };

    const finish = () => attempt(() => typeof cleanUp === 'function' && cleanUp(), report);

    const watch: { starting: Promise<void> | undefined; stop(): void } = {
      starting: run(),
      stop: () => {
        if (signal.aborted) return;
        controller.abort();
        const stopped = watch.starting ? watch.starting.then(finish, report) : finish();
        if (isPending(stopped)) this.#remember(key, stopped);
      },
    };
    return watch;
  }

  /** Settles when every clean-up that is under way has finished. */
  get stopped(): Promise<unknown> {
    return Promise.all(this.#stopping.values());
  }

  #remember(key: string, stopped: PromiseLike<unknown>): void {
    const forgotten = Promise.resolve(stopped).then(() => {
      if (this.#stopping.get(key) === forgotten) this.#stopping.delete(key);
    });
    this.#stopping.set(key, forgotten);
  }
}
