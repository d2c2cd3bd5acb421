import { setAlarm } from '../base/alarm.ts';
import { type Auth, timeLeft } from '../base/auth.ts';
import { within } from '../base/awaitable.ts';
import { InsufficientScopeError, tokenEnded } from '../base/errors.ts';
import type { Core, Haltable } from './core.ts';

/** How long `authenticate` may take to confirm a token. */
const CONFIRM_MS = 30_000;

/** How long a token is trusted while it cannot be checked, so that a provider's outage does not drop everyone. */
const OUTAGE_MS = 5 * 60_000;

type Check = () => Promise<Auth | undefined>;

/**
 * Ends an outlet when its token expires, or is no longer accepted when it is checked again.
 * Gives the function that stops this.
 */
export function watchToken(
  outlet: Haltable,
  reauthenticate: Check | undefined,
  { timeouts: { reauthenticateMs }, report }: Core,
): () => void {
  let cancel: (() => void) | undefined;
  let isStopped = false;
  let failingSince: number | undefined;

  const schedule = () => {
    if (reauthenticate && reauthenticateMs && reauthenticateMs < timeLeft(outlet.auth))
      cancel = setAlarm(reauthenticateMs, () => void recheck(reauthenticate));
    else awaitExpiry();
  };
  const awaitExpiry = () => {
    const left = timeLeft(outlet.auth);
    if (left !== Number.POSITIVE_INFINITY)
      cancel = setAlarm(left, () => outlet.halt('expired', tokenEnded('token-expired')));
  };
  const holderNow = async (check: Check) => {
    try {
      const checking = check();
      if (!(await within(CONFIRM_MS, checking)))
        throw new Error(`authenticate did not answer within ${CONFIRM_MS} ms`);
      const auth = await checking;
      failingSince = undefined;
      return auth;
    } catch (error) {
      if (error instanceof InsufficientScopeError) return undefined;
      if (failingSince === undefined) report(error);
      failingSince ??= Date.now();
      return Date.now() - failingSince < OUTAGE_MS ? outlet.auth : undefined;
    }
  };
  const recheck = async (check: Check) => {
    awaitExpiry();
    const auth = await holderNow(check);
    if (isStopped) return;
    cancel?.();
    if (!auth || auth.subject !== outlet.auth?.subject)
      return outlet.halt('expired', tokenEnded('token-revoked'));
    outlet.auth = auth;
    schedule();
  };

  schedule();
  return () => {
    isStopped = true;
    cancel?.();
  };
}
