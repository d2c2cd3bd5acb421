import { setAlarm } from '../base/alarm.ts';
import { type Auth, timeLeft } from '../base/auth.ts';
import { within } from '../base/awaitable.ts';
import { accessRevoked, type Report, type ResourceError, tokenExpired } from '../base/errors.ts';
import type { Caller, CloseReason } from './channel.ts';

/** How long `authenticate` may take to confirm a token. */
const CONFIRM_MS = 30_000;

interface TokenHolder {
  auth: Auth | undefined;
  halt(reason: CloseReason, error: ResourceError): void;
}

/**
 * Ends an outlet when its token expires, or is no longer accepted when it is checked again. A check
 * that fails counts as a refusal, since many verifiers refuse by throwing. Gives the function that stops this.
 */
export function watchToken(
  outlet: TokenHolder,
  reauthenticate: Caller['reauthenticate'],
  everyMs: number,
  report: Report,
): () => void {
  let cancel: (() => void) | undefined;
  let isStopped = false;

  const schedule = () => {
    const left = timeLeft(outlet.auth);
    if (reauthenticate && everyMs < left)
      cancel = setAlarm(everyMs, () => void recheck(reauthenticate));
    else awaitExpiry();
  };
  const awaitExpiry = () => {
    const left = timeLeft(outlet.auth);
    if (left !== Number.POSITIVE_INFINITY)
      cancel = setAlarm(left, () => outlet.halt('expired', tokenExpired()));
  };
  const recheck = async (check: () => Promise<Auth | undefined>) => {
    awaitExpiry();
    const checking = check().catch((error) => void report(error));
    const auth = (await within(CONFIRM_MS, checking)) ? await checking : undefined;
    if (isStopped) return;
    cancel?.();
    if (!auth || auth.subject !== outlet.auth?.subject)
      return outlet.halt('expired', accessRevoked());
    outlet.auth = auth;
    schedule();
  };

  schedule();
  return () => {
    isStopped = true;
    cancel?.();
  };
}
