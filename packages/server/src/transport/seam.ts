import type { Auth, Authenticate } from '../auth.ts';
import type { Limits } from '../options.ts';

/** Why the server has nothing more to send on a channel. */
export type CloseReason =
  /** The conversation ran to its end, or the message needed no answer. */
  | 'finished'
  /** The client cancelled its request. */
  | 'cancelled'
  /** The caller's token expired. */
  | 'expired'
  /** The server is closing. */
  | 'shutdown';

/**
 * The kind of an error that concerns a request as a whole, for transports that have statuses.
 * Over HTTP these are 400, 401, 404, 404, 429 and 503.
 */
export type Refusal =
  'bad-request' | 'expired' | 'unknown-method' | 'unknown-session' | 'busy' | 'unavailable';

/** The way to one client, which a transport provides. Its methods must not throw. */
export interface Channel {
  /**
   * Takes one message: JSON text with no line break in it. Return `false` when your buffer is full,
   * and call `resume` on the link when it has room. Meanwhile updates merge, and other messages
   * still come: answers, questions, and a bounded amount of logs and progress.
   */
  send(json: string): boolean;
  /** Says that nothing more will be sent. It is called at most once, and never after `abort`. */
  close(reason: CloseReason): void;
}

/**
 * The way back for one message. `send` takes whatever comes before the answer. Then comes either
 * `reply` or, where there is no answer, `close`. Any of them may be called before you have the link.
 */
export interface ReplyChannel extends Channel {
  /** Takes the answer. */
  reply(json: string, refusal?: Refusal): void;
}

/** The way for a session's notifications: `open` and then `send` and `close`, or else `reply` with a refusal. */
export interface StreamChannel extends ReplyChannel {
  /** Says that the stream is accepted, and that no later change will be missed. */
  open(): void;
}

/** The server's end of a channel. Its methods never throw, and do nothing once the channel is closed. */
export interface Link {
  /** Says that the channel has room again. */
  resume(): void;
  /** Ends subscriptions gracefully, lets requests in flight finish, and then closes the channel. */
  end(): void;
  /** Says that the client is gone: its requests are aborted, and nothing more is sent. */
  abort(): void;
}

/** The server's end of a two-way channel. */
export interface Connection extends Link {
  /** Takes one message as JSON text. The transport has already held it to `limits.messageSize`. */
  receive(json: string): void;
}

/** What a transport knows about a caller. */
export interface Caller {
  /** The result of `authenticate`. When it expires, the server closes the channel. */
  readonly auth?: Auth;
}

/** What a transport knows about one stateless request. */
export interface ExchangeOptions extends Caller {
  /**
   * Checks the header `Mcp-Param-{name}` against the tool argument that it mirrors, which is
   * `undefined` when absent. Returns what is wrong, if anything.
   */
  checkMirroredParam?(name: string, value: unknown): string | undefined;
}

/**
 * Sessions for legacy clients whose messages arrive one at a time, on any replica. A session that
 * is unknown, expired or someone else's is refused as `unknown-session`.
 */
export interface Sessions {
  /** Serves a parsed `initialize` request. `onSession` gets the new id before a successful reply. */
  open(
    message: unknown,
    channel: ReplyChannel,
    caller: Caller,
    onSession: (id: string) => void,
  ): Link;
  /** Serves a parsed message or batch of a session. */
  exchange(id: string, message: unknown, channel: ReplyChannel, caller: Caller): Link;
  /** Opens the stream for a session's notifications. It replaces any earlier one. */
  stream(id: string, channel: StreamChannel, caller: Caller): Link;
  /** Ends a session, and closes `channel` as `finished`. */
  end(id: string, channel: ReplyChannel, caller: Caller): Link;
}

/** All that a transport needs of a server. */
export interface Endpoint {
  /** The server's limits. A transport enforces `messageSize`. */
  readonly limits: Limits;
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
  /**
   * Calls `listener` when the server closes, and waits for it. If the server is closed already, it
   * is called soon after. Returns the function that undoes this.
   */
  onClose(listener: () => unknown): () => void;
}
