import { attempt, isPending } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import { holdRequest } from '../base/workerd.ts';
import { checkTenant } from '../dispatch/tenants.ts';
import type { WatchContext, WatchResult } from '../features/resources/definition.ts';

/** A user's watch, from its start to its clean-up. */
export interface Watch {
  /** Settles when the user's function has returned. It is absent once that is known to be so. */
  readonly starting: Promise<void> | undefined;
  stop(): void;
}

type Begin = (context: WatchContext) => WatchResult;
type Notify = (tenant?: string) => void;

/** Runs watches, so that two for the same thing never overlap and every clean-up runs once. */
export class Watches {
  /** How many have been started and not stopped. */
  count = 0;
  readonly #report: Report;
  /** The watches that were stopped and have not finished cleaning up, by what they watched. */
  readonly #stopping = new Map<string, Promise<unknown>>();

  constructor(report: Report) {
    this.#report = report;
  }

  /** A failure to start rejects `starting`, unless the watch was stopped by then. */
  start(key: string, begin: Begin, notify: Notify): Watch {
    let isStopped = false;
    // On workerd a watch can end with the request that started it, and then it starts again.
    const restart = () => {
      if (isStopped) return;
      current.stop();
      current = this.#run(key, begin, notify, restart);
      current.starting?.then(() => notify(), this.#report);
    };
    let current = this.#run(key, begin, notify, restart);
    return {
      get starting() {
        return current.starting;
      },
      stop() {
        isStopped = true;
        current.stop();
      },
    };
  }

  #run(key: string, begin: Begin, notify: Notify, onLost: () => void): Watch {
    const release = holdRequest(onLost);
    const controller = new AbortController();
    const { signal } = controller;
    const report = this.#report;
    const notifier = (tenant?: string) => () => void (signal.aborted || notify(tenant));
    const forTenant = (name: string) => ({ notify: notifier(checkTenant(name)) });
    const context = { signal, report, notify: notifier(), forTenant };
    const abort = () => {
      this.count--;
      controller.abort();
    };
    this.count++;
    let cleanUp: unknown;

    const run = async () => {
      const predecessor = this.#stopping.get(key);
      if (predecessor) await predecessor;
      if (signal.aborted) return;
      try {
        cleanUp = await begin(context);
      } catch (error) {
        if (signal.aborted) return;
        abort();
        release?.();
        throw error;
      }
      watch.starting = undefined;
    };

    const finish = () => attempt(() => typeof cleanUp === 'function' && cleanUp(), report);

    const watch: { starting: Promise<void> | undefined; stop(): void } = {
      starting: run(),
      stop: () => {
        if (signal.aborted) return;
        abort();
        const stopped = watch.starting ? watch.starting.then(finish, report) : finish();
        if (isPending(stopped)) this.#remember(key, stopped).then(release);
        else release?.();
      },
    };
    return watch;
  }

  /** Settles when every clean-up that is under way has finished. */
  get stopped(): Promise<unknown> {
    return Promise.all(this.#stopping.values());
  }

  #remember(key: string, stopped: PromiseLike<unknown>): Promise<void> {
    const release = holdRequest(() => this.#stopping.delete(key));
    const forgotten = Promise.resolve(stopped).then(() => {
      release?.();
      if (this.#stopping.get(key) === forgotten) this.#stopping.delete(key);
    });
    this.#stopping.set(key, forgotten);
    return forgotten;
  }
}
