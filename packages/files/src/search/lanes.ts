/** Ripgrep uses every core, so more searches of the same files would only take more memory and descriptors. */
const IN_ONE_LANE = 3;
const IN_ALL = 16;

const running: string[] = [];
const waiting = new Set<{ readonly lane: string; start(): void }>();

/**
 * Waits for a search's turn, and gives the function that ends it. Searches of the same files share a
 * lane, so a small folder does not queue behind a large one.
 */
export async function enter(lane: string, signal: AbortSignal): Promise<() => void> {
  signal.throwIfAborted();
  await new Promise<void>((resolve, reject) => {
    const giveUp = () => {
      waiting.delete(waiter);
      reject(signal.reason);
    };
    const start = () => {
      signal.removeEventListener('abort', giveUp);
      resolve();
    };
    const waiter = { lane, start };
    waiting.add(waiter);
    signal.addEventListener('abort', giveUp);
    startNext();
  });
  return () => {
    running.splice(running.indexOf(lane), 1);
    startNext();
  };
}

function startNext(): void {
  for (const waiter of waiting) {
    if (running.length === IN_ALL) return;
    if (running.filter((lane) => lane === waiter.lane).length === IN_ONE_LANE) continue;
    waiting.delete(waiter);
    running.push(waiter.lane);
    waiter.start();
  }
}
