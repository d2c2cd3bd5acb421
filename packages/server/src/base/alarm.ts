/** A timer that is set for longer fires at once. */
export const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Calls `ring` after `ms`, however long that is, without keeping the process alive.
 * Returns the function that calls it off.
 */
export function setAlarm(ms: number, ring: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const wait = (left: number) => {
    timer =
      left > LONGEST_TIMEOUT_MS
        ? setTimeout(wait, LONGEST_TIMEOUT_MS, left - LONGEST_TIMEOUT_MS)
        : setTimeout(ring, Math.max(left, 0));
    (timer as { unref?(): void }).unref?.();
  };
  wait(ms);
  return () => clearTimeout(timer);
}
