import { ErrorCode } from '@mcp-resources/protocol/constants';
import { setLastingAlarm } from '../base/alarm.ts';
import { visibility } from '../base/auth.ts';
import { attempt, isPending, within } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import type { Timeouts } from '../base/options.ts';
import { holdRequest } from '../base/workerd.ts';
import { type Audience, checkTenant } from '../dispatch/change-feed.ts';
import { Groups } from '../features/catalog/groups.ts';
import type { WatchContext, WatchResult } from '../features/resources/definition.ts';

/** How long a new listener waits for the watch of a list, before it is served without it. */
const LIST_START_MS = 1000;

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;

/** Something to watch, and whom to tell. */
export interface Watched {
  /** The template or delegate. The same fault in many of its watches is reported once. */
  readonly source: string;
  /** Without one, a list is watched. */
  readonly uri?: string;
  /** A watch waits for the clean-up of the last one with the same source and key. */
  readonly key?: string;
  begin(context: WatchContext): WatchResult;
  notify(audience?: Audience): void;
}

/** What the watches of one server share. */
export class Watches {
  /** How many are starting or running. */
  count = 0;
  readonly report: Report;
  readonly timeouts: Timeouts;
  /** The clean-ups that are under way, by what was watched. */
  readonly stopping = new Map<unknown, Promise<unknown>>();
  /** The watches that should run and do not, by their fault and source. */
  readonly faulty = new Groups<Watch>();

  constructor(timeouts: Timeouts, report: Report) {
    this.timeouts = timeouts;
    this.report = report;
  }

  /** Settles when every clean-up that is under way has finished. */
  get stopped(): Promise<unknown> {
    return Promise.all(this.stopping.values());
  }
}

/**
 * Keeps a user's watch running from `start` to `stop`. One that fails is tried again with back-off.
 * Whenever it starts late it notifies, since its subscribers may have missed a change.
 */
export class Watch {
  readonly #watches: Watches;
  readonly #watched: Watched;
  #run: Run | undefined;
  #ready: Promise<void> | undefined;
  #isLate = false;
  #retryMs = FIRST_RETRY_MS;
  #cancelRetry: (() => void) | undefined;

  constructor(watches: Watches, watched: Watched) {
    this.#watches = watches;
    this.#watched = watched;
  }

  /** Present until the user's function has returned. */
  get starting(): Promise<void> | undefined {
    return this.#run?.starting;
  }

  get isRunning(): boolean {
    return this.#run !== undefined && !this.#run.starting;
  }

  /** Whether it runs, and has not said that it will hear of no change. */
  get isLive(): boolean {
    return this.isRunning && !this.#run?.isSilent;
  }

  /** Starts it unless it runs. Waits for a limited time, and rejects if it fails within that. */
  start(): Promise<void> | undefined {
    if (!this.#run) this.#ready = this.#try();
    return this.isRunning ? undefined : this.#ready;
  }

  /** Like `start`, for subscribers who cannot be refused. A failure is reported instead. */
  ensure(): Promise<void> | undefined {
    return this.start()?.catch((error) => this.#complain('failed', error));
  }

  stop(): void {
    this.#run?.stop();
    this.#run = undefined;
    this.#reset();
  }

  async #try(): Promise<void> {
    const { uri } = this.#watched;
    const { watchStartMs } = this.#watches.timeouts;
    this.#cancelRetry?.();
    // On workerd a watch can end with the request that started it.
    const run: Run = new Run(this.#watches, this.#watched, () => this.#retry(run, 0));
    this.#run = run;
    const started = Promise.resolve(run.starting).then(
      () => this.#started(run),
      (error) => {
        this.#retry(run, this.#retryMs);
        throw error;
      },
    );
    if (await within(uri === undefined ? LIST_START_MS : watchStartMs, started)) return started;

    started.catch((error) => this.#complain('failed', error));
    if (run !== this.#run) return;
    this.#isLate = true;
    if (uri === undefined) return;
    const message = `The watch of ${uri} did not return within timeouts.watchStartMs of ${watchStartMs}, so its subscribers were accepted without it. A watch returns once it has started.`;
    this.#complain('slow', new Error(message));
  }

  #started(run: Run): void {
    if (run !== this.#run) return;
    const wasLate = this.#isLate;
    this.#ready = undefined;
    this.#reset();
    if (wasLate) this.#watched.notify();
  }

  #retry(run: Run, ms: number): void {
    if (run !== this.#run) return;
    run.stop();
    this.#run = undefined;
    this.#isLate = true;
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    // Spread out, or watches that failed together would all come back together.
    this.#cancelRetry = setLastingAlarm(ms * (0.5 + Math.random() / 2), () => this.ensure());
  }

  #reset(): void {
    this.#cancelRetry?.();
    this.#retryMs = FIRST_RETRY_MS;
    if (!this.#isLate) return;
    this.#isLate = false;
    for (const fault of ['slow', 'failed'])
      this.#watches.faulty.delete(`${fault} ${this.#watched.source}`, this);
  }

  #complain(fault: 'slow' | 'failed', error: unknown): void {
    if (!this.#isLate || Object(error).code === ErrorCode.ResourceNotFound) return;
    const { faulty, report } = this.#watches;
    const name = `${fault} ${this.#watched.source}`;
    if (faulty.get(name).size === 0) report(error);
    faulty.add(name, this);
  }
}

/** One call of a user's watch. There may be 100,000, so it makes only the parts that are used. */
class Run {
  /** Rejects if the user's function fails, unless the run was stopped by then. */
  starting: Promise<void> | undefined;
  readonly #watches: Watches;
  readonly #watched: Watched;
  readonly #release: (() => void) | undefined;
  #isStopped = false;
  #controller: AbortController | undefined;
  #onStop: readonly (() => void)[] = [];
  #cleanUp: unknown;

  constructor(watches: Watches, watched: Watched, onLost: () => void) {
    this.#watches = watches;
    this.#watched = watched;
    this.#release = holdRequest(onLost);
    watches.count++;
    this.starting = this.#begin();
  }

  get #key(): unknown {
    const { source, key } = this.#watched;
    return key === undefined ? this : `${source} ${key}`;
  }

  get isSilent(): boolean {
    return this.#cleanUp === false;
  }

  stop(): void {
    const { report, stopping } = this.#watches;
    this.#isStopped = true;
    this.#watches.count--;
    this.#controller?.abort();
    for (const action of this.#onStop) attempt(action, report);
    const cleanUp = () =>
      attempt(() => typeof this.#cleanUp === 'function' && this.#cleanUp.call(undefined), report);
    const stopped = this.starting ? this.starting.then(cleanUp, () => {}) : cleanUp();
    // On workerd, a watch that is still starting needs its request until it has been cleaned up.
    if (!isPending(stopped)) return void this.#release?.();

    const release = holdRequest(() => stopping.delete(this.#key));
    const forgotten = Promise.resolve(stopped).then(() => {
      release?.();
      this.#release?.();
      if (stopping.get(this.#key) === forgotten) stopping.delete(this.#key);
    });
    stopping.set(this.#key, forgotten);
  }

  async #begin(): Promise<void> {
    const predecessor = this.#watches.stopping.get(this.#key);
    if (predecessor) await predecessor;
    if (this.#isStopped) return;
    try {
      this.#cleanUp = await this.#watched.begin(this.#context());
    } catch (error) {
      if (!this.#isStopped) throw error;
    }
    this.starting = undefined;
  }

  /** Made apart from the context, so that a source which keeps it keeps nothing else. */
  #notifier(audience?: Audience): () => void {
    return () => void (this.#isStopped || this.#watched.notify(audience));
  }

  #context(): WatchContext {
    const { report } = this.#watches;
    const run = this;
    return {
      get signal() {
        run.#controller ??= new AbortController();
        if (run.#isStopped) run.#controller.abort();
        return run.#controller.signal;
      },
      report,
      notify: this.#notifier(),
      onStop: (action) => {
        if (this.#isStopped) action();
        else this.#onStop = this.#onStop.concat(action);
      },
      forTenant: (name) => ({ notify: this.#notifier({ tenant: checkTenant(name) }) }),
      forCallers: (allow) => {
        if (typeof allow !== 'function') throw new TypeError('forCallers takes an access rule');
        return { notify: this.#notifier({ visibleTo: visibility({ allow }, report) }) };
      },
    };
  }
}
