import type { Authenticate } from '../base/auth.ts';
import { attempt } from '../base/awaitable.ts';
import type { Limits, Timeouts } from '../base/options.ts';
import { Quota } from '../base/quota.ts';
import type { ServerEvent } from '../dispatch/observers.ts';
import type {
  Caller,
  Channel,
  Connection,
  ExchangeOptions,
  Link,
  ReplyChannel,
  Sessions,
} from '../rpc/channel.ts';
import { Conversation } from '../rpc/conversation.ts';
import type { Core } from '../rpc/core.ts';
import { ReplyOutlet } from '../rpc/outlet.ts';
import { ConnectionOutlet } from './connection-outlet.ts';

/** All that a transport needs of a server. */
export interface Endpoint {
  /** The server's limits. A transport enforces `messageSize`. */
  readonly limits: Limits;
  /** The server's time-outs. */
  readonly timeouts: Timeouts;
  /** The server's option of that name. `createGate` applies it for a network transport. */
  readonly authenticate: Authenticate | undefined;
  /** Sessions for legacy clients on a transport that has no connections. */
  readonly sessions: Sessions;
  /** Serves a client of either era over a two-way channel. */
  connect(channel: Channel, caller?: Caller): Connection;
  /** Serves one parsed message of revision 2026-07-28, with no connection or session. */
  exchange(message: unknown, channel: ReplyChannel, options?: ExchangeOptions): Link;
  /** Hands an error to the server's `onError`. */
  report(error: unknown): void;
  /** Hands an event to the server's observers. */
  emit(event: ServerEvent): void;
  /**
   * Calls `listener` when the server closes, and waits for it. If the server is closed already, it
   * is called soon after. Returns the function that undoes this.
   */
  onClose(listener: () => unknown): () => void;
}

export function createEndpoint(
  core: Core,
  authenticate: Authenticate | undefined,
  sessions: Sessions,
): Endpoint {
  const { limits, timeouts, activity, observers, report } = core;
  const stateless = { inFlight: new Quota(limits, 'statelessRequests'), isStateless: true };
  return {
    limits,
    timeouts,
    authenticate,
    sessions,
    report,
    emit: (event) => observers.emit(event),
    connect: (channel, caller) => new ConnectionOutlet(core, channel, caller ?? {}),
    exchange(message, channel, options = {}) {
      const outlet = new ReplyOutlet(core, channel, options);
      if (!outlet.closed) new Conversation(core, stateless).receive(message, outlet);
      return outlet;
    },
    onClose(listener) {
      // A closing server may be past its closers already.
      if (activity.closed) queueMicrotask(() => attempt(listener, report));
      else activity.closers.add(listener);
      return () => activity.closers.delete(listener);
    },
  };
}
