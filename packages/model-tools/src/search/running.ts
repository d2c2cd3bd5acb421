import type { Found } from '../view.ts';
import type { Search, Stage } from './search.ts';

export const DEADLINE_MS = 20_000;
/** How long a source may stay silent while another has something to show. */
const PATIENCE_MS = 10_000;
/** How long one document may hold up the hits of those after it. */
const SLOW_MS = 5000;
/** How many resources are read at once, so that slow reads overlap. Converters need more to stay busy. */
const READ_AHEAD = 4;
const CONVERT_AHEAD = 12;
const LONGEST_TURN_MS = 20;

type Resolve<Part> = (found: Found) => AsyncIterable<Part> | Iterable<Part>;

/** One stage's part of a search. */
export class Run<Result> {
  readonly stage: Stage;
  readonly results: Result[] = [];
  /** Whether it gave all that it has, or all that is wanted of it. */
  isDone = false;
  isSilent = true;
  readonly #controller = new AbortController();
  readonly #search: Search | undefined;

  /** Without a search that waits for it, no document is passed over. */
  constructor(stage: Stage, search?: Search) {
    this.stage = stage;
    this.#search = search;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  finish(): void {
    if (!this.signal.aborted) this.isDone = true;
    this.stop();
  }

  stop(): void {
    this.#controller.abort();
  }

  /**
   * Keeps what `resolve` makes of each find, in order, though several are resolved at once. A slow
   * document is passed over, and waited for at the end only if there is nothing else to show.
   */
  async gather<Part>(
    finds: AsyncIterable<Found>,
    resolve: Resolve<Part>,
    keep: (part: Part, found: Found) => void,
  ): Promise<void> {
    const search = this.#search;
    if (!search || !this.stage.source?.converts) return this.#inOrder(finds, resolve, keep);
    const slow: Found[] = [];
    await this.#inOrder(finds, resolve, keep, async (found) => {
      const { uri } = found;
      slow.push(found);
      // Middleware has not yet said that the caller may know of it.
      const shown = [{ uri, text: '' }];
      if (await search.view.tryOpen(uri, async () => ({ shown }))) search.omissions.slow.add(uri);
    });
    if (this.results.length > 0) return;
    await this.#inOrder(slow, resolve, (part, found) => {
      search.omissions.slow.delete(found.uri);
      keep(part, found);
    });
  }

  async #inOrder<Part>(
    finds: AsyncIterable<Found> | Iterable<Found>,
    resolve: Resolve<Part>,
    keep: (part: Part, found: Found) => void,
    passOver?: (found: Found) => Promise<void>,
  ): Promise<void> {
    const ahead = this.stage.source?.converts ? CONVERT_AHEAD : READ_AHEAD;
    const pending: Promise<void>[] = [];
    const take = async (found: Found, turn: Promise<void> | undefined) => {
      let [hasBegun, isPassedOver] = [false, false];
      const keepAll = async () => {
        for await (const part of resolve(found)) {
          if (isPassedOver) return;
          hasBegun = true;
          await turn;
          this.signal.throwIfAborted();
          keep(part, found);
        }
      };
      const kept = keepAll();
      // It may fail before it is awaited.
      kept.catch(() => {});
      // Until its turn, it may only have been waiting for a converter.
      await turn;
      if (!passOver || hasBegun || (await endsWithin(SLOW_MS, kept)) || hasBegun) return kept;
      this.signal.throwIfAborted();
      isPassedOver = true;
      await passOver(found);
    };
    for await (const found of finds) {
      this.isSilent = false;
      this.signal.throwIfAborted();
      const taken = take(found, pending.at(-1));
      taken.catch(() => {});
      if (pending.push(taken) === ahead) await pending.shift();
    }
    await pending.at(-1);
  }
}

function endsWithin(ms: number, work: Promise<void>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(false), ms);
    work.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Runs stages side by side, so that one that hangs holds up no other. It ends when those from the first
 * on have `enough`, when all are done, or after `limitMs`, and all that they started is then told to stop.
 */
export async function runStages<Result>(
  stages: readonly Stage[],
  search: Search,
  limitMs: number,
  work: (run: Run<Result>) => Promise<void>,
  enough?: (results: readonly Result[]) => boolean,
): Promise<Run<Result>[]> {
  const { view, omissions } = search;
  const runs = stages.map((stage) => new Run<Result>(stage, search));
  const stopAll = () => {
    for (const run of runs) run.stop();
  };
  const passOverSilent = () => {
    if (!runs.some(({ stage, results }) => stage.source && results.length > 0)) return;
    for (const run of runs) if (run.isSilent) run.stop();
  };
  view.signal.throwIfAborted();
  view.signal.addEventListener('abort', stopAll);
  const timers = [setTimeout(stopAll, limitMs), setTimeout(passOverSilent, PATIENCE_MS)];
  try {
    const ends = runs.map((run) =>
      untilStopped(
        run.signal,
        work(run).then(() => run.finish()),
      ),
    );
    for (const end of ends) end.catch(() => {});
    for (const [index, run] of runs.entries()) {
      await ends[index];
      view.signal.throwIfAborted();
      if (!run.isDone) omissions.outOfTime(run.stage.source);
      const sofar = runs.slice(0, index + 1);
      if (run.results.length > 0 && enough?.(sofar.flatMap(({ results }) => results))) return sofar;
    }
    return runs;
  } finally {
    for (const timer of timers) clearTimeout(timer);
    view.signal.removeEventListener('abort', stopAll);
    stopAll();
  }
}

/** Work that does not heed its signal is left behind. */
function untilStopped(signal: AbortSignal, work: Promise<void>): Promise<void> {
  const stopped = new Promise<void>((resolve) => {
    if (signal.aborted) resolve();
    signal.addEventListener('abort', () => resolve());
  });
  return Promise.race([stopped, work]);
}

let turnStart = 0;

/** Whether searches have kept the thread for long enough that other requests should have it. */
export function isTurnOver(): boolean {
  return performance.now() - turnStart > LONGEST_TURN_MS;
}

export async function nextTurn(signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve));
  signal.throwIfAborted();
  turnStart = performance.now();
}
