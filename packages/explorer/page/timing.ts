/** How long to wait before asking again what the server could not answer. */
export const RETRY_MS = 1000;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs a job one at a time. All the calls that come during a run make one more run after it. */
export function oneAtATime(job: () => Promise<void>): () => Promise<void> {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await job();
      }
    } finally {
      isRunning = false;
    }
  };
}
