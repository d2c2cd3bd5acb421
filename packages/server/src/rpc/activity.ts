import type { Auth } from '../base/auth.ts';
import { accessRevoked, type ResourceError, shuttingDown } from '../base/errors.ts';
import type { BatchLoad } from './batch.ts';
import type { CloseReason } from './channel.ts';

/** Something that closing or `disconnect` must be able to end. */
export interface Haltable {
  readonly auth: Auth | undefined;
  halt(reason: CloseReason, error: ResourceError): void;
  onClosed(action: () => void): void;
}

/** What is going on across all of a server's clients. */
export class Activity {
  /** The outlets that outlast the tick in which they opened. */
  readonly outlets = new Set<Haltable>();
  /** Requests that middleware has answered, and whose handlers are still running. */
  readonly stragglers = new Set<{ abort(error: ResourceError): void }>();
  readonly batches: BatchLoad = { held: 0 };
  requestsInFlight = 0;
  closed = false;

  /** Ends all that a subject has open. */
  disconnect(subject: string): Promise<unknown> {
    const outlets = [...this.outlets].filter(({ auth }) => auth?.subject === subject);
    return haltAll(outlets, 'expired', accessRevoked());
  }

  close(): Promise<unknown> {
    this.closed = true;
    for (const request of this.stragglers) request.abort(shuttingDown());
    this.stragglers.clear();
    return haltAll([...this.outlets], 'shutdown', shuttingDown());
  }
}

function haltAll(outlets: Haltable[], reason: CloseReason, error: ResourceError): Promise<unknown> {
  const closing = outlets.map((outlet) => new Promise<void>((resolve) => outlet.onClosed(resolve)));
  for (const outlet of outlets) outlet.halt(reason, error);
  return Promise.all(closing);
}
