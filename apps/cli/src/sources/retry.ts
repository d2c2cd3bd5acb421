import { setTimeout as sleep } from 'node:timers/promises';
import { warn } from '../messages.ts';
import { AbsentError } from './source.ts';

const RETRY_MS = 2000;
/** A wrong password is not tried as often, which could lock the account. */
const RETRY_REFUSED_MS = 60_000;

/** Calls `attempt` every little while, until it gives `true` or `signal` aborts. */
export async function keepTrying(
  attempt: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  let delay = RETRY_MS;
  while (await sleep(delay, true, { signal }).catch(() => false)) {
    try {
      if (await attempt()) return;
      delay = RETRY_MS;
    } catch (error) {
      if (signal.aborted) return;
      delay = error instanceof AbsentError ? RETRY_MS : RETRY_REFUSED_MS;
      if (delay === RETRY_REFUSED_MS) warn(error);
    }
  }
}
