import { attempt, isPending } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import { holdRequest, isWorkerd } from '../base/workerd.ts';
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
  readonly report: Report;
  /** The watches that were stopped and have not finished cleaning up, by what they watched. */
  readonly stopping = new Map<string, Promise<unknown>>();

  constructor(report: Report) {
    this.report = report;
  }

  /** A failure to start rejects `starting`, unless the watch was stopped by then. */
  start(key: string, begin: Begin, notify: Notify): Watch {
    return isWorkerd ? restarting(this, key, begin, notify) : new Run(this, key, begin, notify);
  }

  /** Settles when every clean-up that is under way has finished. */
  get stopped(): Promise<unknown> {
    return Promise.all(this.stopping.values());
  }

  awaitCleanUp(key: string, stopped: PromiseLike<unknown>): Promise<void> {
    const release = holdRequest(() => this.stopping.delete(key));
    const forgotten = Promise.resolve(stopped).then(() => {
      release?.();
      if (this.stopping.get(key) === forgotten) this.stopping.delete(key);
    });
    this.stopping.set(key, forgotten);
    return forgotten;
  }
}

/** One call of a user's watch. There may be 100,000, so it makes only the parts that are used. */
class Run implements Watch {
  starting: Promise<void> | undefined;
  readonly #watches: Watches;
  readonly #key: string;
  readonly #release: (() => void) | undefined;
  #isStopped = false;
  #controller: AbortController | undefined;
  #onStop: readonly (() => void)[] = [];
  #cleanUp: unknown;

  constructor(watches: Watches, key: string, begin: Begin, notify: Notify, onLost?: () => void) {
    this.#watches = watches;
    this.#key = key;
    this.#release = holdRequest(onLost);
    watches.count++;
    this.starting = this.#begin(begin, notify);
  }

  stop(): void {
    if (!this.#abort()) return;
    const { report } = this.#watches;
    const cleanUp = () =>
      attempt(() => typeof this.#cleanUp === 'function' && this.#cleanUp.call(undefined), report);
    const stopped = this.starting ? this.starting.then(cleanUp, report) : cleanUp();
    if (isPending(stopped)) this.#watches.awaitCleanUp(this.#key, stopped).then(this.#release);
    else this.#release?.();
  }

  async #begin(begin: Begin, notify: Notify): Promise<void> {
    const predecessor = this.#watches.stopping.get(this.#key);
    if (predecessor) await predecessor;
    if (this.#isStopped) return;
    try {
      this.#cleanUp = await begin(this.#context(notify));
    } catch (error) {
      if (!this.#abort()) return;
      this.#release?.();
      throw error;
    }
    this.starting = undefined;
  }

  #context(notify: Notify): WatchContext {
    const getSignal = () => {
      this.#controller ??= new AbortController();
      if (this.#isStopped) this.#controller.abort();
      return this.#controller.signal;
    };
    return {
      get signal() {
        return getSignal();
      },
      report: this.#watches.report,
      notify: () => void (this.#isStopped || notify()),
      onStop: (action) => {
        if (this.#isStopped) action();
        else this.#onStop = this.#onStop.concat(action);
      },
      forTenant: (name) => {
        checkTenant(name);
        return { notify: () => void (this.#isStopped || notify(name)) };
      },
    };
  }

  /** Tells whether it was still running. */
  #abort(): boolean {
    if (this.#isStopped) return false;
    this.#isStopped = true;
    this.#watches.count--;
    this.#controller?.abort();
    for (const action of this.#onStop) attempt(action, this.#watches.report);
    return true;
  }
}

/** On workerd a watch can end with the request that started it, and then it starts again. */
function restarting(watches: Watches, key: string, begin: Begin, notify: Notify): Watch {
  let isStopped = false;
  const restart = () => {
    if (isStopped) return;
    current.stop();
    current = new Run(watches, key, begin, notify, restart);
    current.starting?.then(() => notify(), watches.report);
  };
  let current = new Run(watches, key, begin, notify, restart);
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
