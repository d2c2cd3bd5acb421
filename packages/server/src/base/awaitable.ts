import { LONGEST_TIMEOUT_MS } from './alarm.ts';

/** A value, or a promise of one. */
export type Awaitable<T> = T | PromiseLike<T>;

export function isPending<T>(value: Awaitable<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | undefined)?.then === 'function';
}

/**
 * Like `then`, but a ready value carries on in the same tick. A request whose handler is
 * synchronous is so answered before the next is read, and enters no table.
 */
export function andThen<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return isPending(value) ? Promise.resolve(value).then(next) : next(value);
}

/** Runs `action`, and hands what it throws or rejects with to `recover`. */
export function attempt<T>(
  action: () => Awaitable<T>,
  recover: (error: unknown) => T,
): Awaitable<T> {
  try {
    const value = action();
    return isPending(value) ? Promise.resolve(value).catch(recover) : value;
  } catch (error) {
    return recover(error);
  }
}

/** Whether `test` holds for each item, asked in order and no further than the first refusal. */
export function every<T>(
  items: readonly T[],
  test: (item: T) => Awaitable<boolean>,
  from = 0,
): Awaitable<boolean> {
  for (let index = from; index < items.length; index++) {
    const verdict = test(items[index] as T);
    if (isPending(verdict)) return andThen(verdict, (ok) => ok && every(items, test, index + 1));
    if (!verdict) return false;
  }
  return true;
}

/** Waits for `work` to settle, but no longer than `ms`. Tells whether it was in time. */
export function within(ms: number, work: PromiseLike<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(ms, LONGEST_TIMEOUT_MS), false);
    const settled = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settled, settled);
  });
}

/**
 * Lets a promise fail before anyone awaits it, without ending the process. That happens to the later
 * ones of several that a handler awaits in turn, and to one that it forgets to await.
 */
export function patient<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** What `action` gives, or `undefined` if it fails. */
export function orNothing<T>(action: () => Awaitable<T>): Awaitable<T | undefined> {
  return attempt<T | undefined>(action, () => undefined);
}

const waiting = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `action` when `signal` aborts, and gives the function that calls this off. All share one
 * listener, since Node warns of a leak past ten, and a handler may embed more resources than that.
 */
export function onAbort(signal: AbortSignal, action: () => void): () => void {
  const actions = waiting.get(signal) ?? new Set();
  if (!waiting.has(signal)) {
    waiting.set(signal, actions);
    signal.addEventListener('abort', () => {
      for (const each of actions) each();
    });
  }
  actions.add(action);
  return () => void actions.delete(action);
}

/** Settles as `work` does, unless `signal` aborts first. */
export function untilAborted<T>(work: T | PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    Promise.resolve(work).finally(onAbort(signal, abort)).then(resolve, reject);
  });
}
