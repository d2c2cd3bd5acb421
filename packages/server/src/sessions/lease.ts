import type { SessionPolicy, SessionStore, StoredSession } from '../backplane/backplane.ts';
import { setAlarm } from '../base/alarm.ts';
import type { Core } from '../rpc/core.ts';
import type { Outlet } from '../rpc/outlet.ts';

/** How long a hold outlives a replica that dies. */
const LEASE_MS = 30_000;
const RENEW_MS = LEASE_MS / 3;

const STREAM = 'stream:';

/** Keeps a session from expiry and eviction for as long as one of its outlets is open. */
export class Lease {
  readonly #store: SessionStore;
  readonly #id: string;
  readonly #holder: string;
  readonly #outlet: Outlet;
  #cancelRenewal: (() => void) | undefined;

  constructor(store: SessionStore, id: string, outlet: Outlet, purpose: 'request' | 'stream') {
    this.#store = store;
    this.#id = id;
    this.#holder = `${purpose === 'stream' ? STREAM : ''}${crypto.randomUUID()}`;
    this.#outlet = outlet;
    outlet.onClosed(() => {
      this.#cancelRenewal?.();
      // A hold that cannot be let go runs out by itself.
      store.hold(id, this.#holder, 0).catch(() => {});
    });
  }

  /** Reads the session and holds it, again and again until the outlet closes. */
  async take(): Promise<StoredSession | undefined> {
    this.#cancelRenewal?.();
    if (this.#outlet.closed) return undefined;
    // A store that is away reports that itself, and signals a gap when it is back.
    this.#cancelRenewal = setAlarm(RENEW_MS, () => this.take().catch(() => {}));
    return this.#store.hold(this.#id, this.#holder, LEASE_MS);
  }
}

/** Whether the session's stream is open on some replica. */
export function isStreaming({ holders }: StoredSession): boolean {
  return holders.some((holder) => holder.startsWith(STREAM));
}

export function policyOf({ timeouts, limits }: Core): SessionPolicy {
  const { sessions: max, subscriptionBytes } = limits;
  return { idleMs: timeouts.sessionIdleMs, max, subscriptionBytes };
}
