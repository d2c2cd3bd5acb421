import { holdRequest } from './workerd.ts';

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Calls `ring` after `ms`, however long that is, and by default without keeping the process alive.
 * Returns the function that calls it off.
 */
export function setAlarm(ms: number, ring: () => void, keepsProcess = false): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const wait = (left: number) => {
    const step = Math.min(Math.max(left, 0), LONGEST_TIMEOUT_MS);
    timer = setTimeout(() => {
      // On workerd, another request cannot clear a timer.
      if (timer === undefined) return;
      if (left > step) wait(left - step);
      else ring();
    }, step);
    if (!keepsProcess) (timer as { unref?(): void }).unref?.();
  };
  wait(ms);
  return () => {
    clearTimeout(timer);
    timer = undefined;
  };
}

/** An alarm that must ring even if the request that set it is over. */
export function setLastingAlarm(ms: number, ring: () => void, keepsProcess = false): () => void {
  const finish = () => {
    ring();
    release?.();
  };
  const release = holdRequest(finish);
  const cancel = setAlarm(ms, finish, keepsProcess);
  return () => {
    cancel();
    release?.();
  };
}
