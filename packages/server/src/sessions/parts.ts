import type { SessionPolicy, SessionStore } from '../backplane/backplane.ts';
import type { Bus } from '../backplane/bus.ts';
import type { Core } from '../rpc/core.ts';

/** What sessions need of the server. */
export interface SessionParts extends Core {
  readonly store: SessionStore;
  readonly bus: Bus;
}

export function policyOf({ timeouts, limits }: SessionParts): SessionPolicy {
  return {
    idleMs: timeouts.sessionIdleMs,
    max: limits.sessions,
    subscriptionBytes: limits.subscriptionBytes,
  };
}
