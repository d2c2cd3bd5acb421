import type { SessionStore } from '../backplane/backplane.ts';
import type { Auth } from '../base/auth.ts';
import { type ResourceError, shuttingDown, tokenEnded } from '../base/errors.ts';
import type { Codec } from '../eras/codec.ts';
import type { SubscriberParts } from '../live/subscriber.ts';
import type { Budget } from './budget.ts';
import type { CloseReason } from './channel.ts';

/** What all of a server's connections, sessions and requests share. */
export interface Core extends SubscriberParts {
  readonly codecs: Readonly<Record<'legacy' | 'modern', Codec>>;
  readonly activity: Activity;
  readonly budget: Budget;
  readonly store: SessionStore;
}

/** Something that closing or `disconnect` must be able to end. */
export interface Haltable {
  auth: Auth | undefined;
  halt(reason: CloseReason, error: ResourceError): void;
  onClosed(action: () => void): void;
}

/** What is going on across all of a server's clients. */
export class Activity {
  /** The outlets that outlast the tick in which they opened. */
  readonly outlets = new Set<Haltable>();
  /** What transports want done when the server closes. */
  readonly closers = new Set<() => unknown>();
  requestsInFlight = 0;
  closed = false;

  /** Ends all that a subject has open. */
  disconnect(subject: string): Promise<unknown> {
    const outlets = [...this.outlets].filter(({ auth }) => auth?.subject === subject);
    return haltAll(outlets, 'expired', tokenEnded('token-revoked'));
  }

  close(): Promise<unknown> {
    this.closed = true;
    return haltAll([...this.outlets], 'shutdown', shuttingDown());
  }
}

function haltAll(outlets: Haltable[], reason: CloseReason, error: ResourceError): Promise<unknown> {
  const closing = outlets.map((outlet) => new Promise<void>((resolve) => outlet.onClosed(resolve)));
  for (const outlet of outlets) outlet.halt(reason, error);
  return Promise.all(closing);
}
