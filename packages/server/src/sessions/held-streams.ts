import { setAlarm } from '../base/alarm.ts';
import { refusalOf } from '../base/errors.ts';
import type { Core } from '../rpc/core.ts';
import type { Outlet } from '../rpc/outlet.ts';

/** After this long the client is sent to open another stream, perhaps on a replica that can serve it. */
const HOLD_MS = 30_000;

/** The streams that wait for the store to come back. Refused, their clients would soon give up for good. */
export class HeldStreams {
  readonly #most: number;
  readonly #retries = new Map<Outlet, () => void>();

  constructor({ bus, limits }: Core) {
    this.#most = limits.sessions;
    bus.onGap(() => {
      for (const retry of this.#retries.values()) retry();
    });
  }

  /** Holds a stream that `error` has kept from starting, if waiting may help, and says whether it did. */
  hold(outlet: Outlet, error: unknown, start: () => Promise<void>): boolean {
    if (!isOutage(error) || outlet.closed || outlet.isEnding) return false;
    if (this.#retries.size >= this.#most) return false;

    // The stream counts as open by now, so its client hears any other refusal when it opens the next.
    const end = () => outlet.close('finished');
    const cancelAlarm = setAlarm(HOLD_MS, end);
    const letGo = () => {
      cancelAlarm();
      this.#retries.delete(outlet);
    };
    const retry = () => {
      this.#retries.set(outlet, () => {});
      start().then(letGo, (next) => {
        if (isOutage(next) && !outlet.closed) this.#retries.set(outlet, retry);
        else end();
      });
    };
    this.#retries.set(outlet, retry);
    outlet.onEnding(() => void (this.#retries.has(outlet) && end()));
    outlet.onClosed(letGo);
    return true;
  }
}

function isOutage(error: unknown): boolean {
  return refusalOf(error) === 'unavailable';
}
