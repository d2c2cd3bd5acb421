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
