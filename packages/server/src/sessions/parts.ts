import type { SessionPolicy, SessionStore } from '../backplane/backplane.ts';
import type { Bus } from '../backplane/bus.ts';
import type { SubscriberParts } from '../live/subscriber.ts';
import type { ServeParts } from '../rpc/serve.ts';

/** What sessions need of the server. */
export interface SessionParts extends ServeParts, SubscriberParts {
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
