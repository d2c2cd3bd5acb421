import type { Auth } from '../base/auth.ts';
import type { Refusal, RefusalDetail } from '../base/errors.ts';

/** Why the server has nothing more to send on a channel. */
export type CloseReason =
  /** The conversation ran to its end, or the message needed no answer. */
  | 'finished'
  /** The client cancelled its request. */
  | 'cancelled'
  /** The caller's token expired, or was revoked. */
  | 'expired'
  /** The server is closing. */
  | 'shutdown';

/** The way to one client, which a transport provides. Its methods must not throw. */
export interface Channel {
  /** The most bytes that the client takes in one message. A larger answer becomes an error. */
  readonly maxResponseSize?: number;
  /**
   * Takes one message: JSON text with no line break in it. Return `false` when your buffer is full,
   * and call `resume` on the link when it drains. Meanwhile updates merge, and other messages
   * still come: answers, questions, and a bounded amount of logs and progress.
   */
  send(json: string): boolean;
  /** Says that nothing more will be sent. It is called at most once, and never after `abort`. */
  close(reason: CloseReason): void;
  /**
   * Drops a slow reader whose unsent answers keep other clients waiting. It may come after `reply`.
   * Discard what is unsent, and go on as for a client that is gone. Without it, nobody is dropped.
   */
  cutOff?(): void;
}

/**
 * The way back for one message. `send` takes whatever comes before the answer. Then comes either
 * `reply` or, where there is no answer, `close`. Any of them may be called before you have the link.
 */
export interface ReplyChannel extends Channel {
  /** Takes the answer. */
  reply(json: string, refusal?: Refusal, detail?: RefusalDetail): void;
  /**
   * Comes just before the `reply` of a large answer. Call `done` once that answer has left the
   * process, or never will. Until then it counts in `limits.answerBytes`.
   */
  onSent?(done: () => void): void;
}

/** The way for a session's notifications: `open` and then `send` and `close`, or else `reply` with a refusal. */
export interface StreamChannel extends ReplyChannel {
  /** Says that the stream is accepted, and that no later change will be missed. */
  open(): void;
}

/** The server's end of a channel. Its methods never throw, and do nothing once the channel is closed. */
export interface Link {
  /** Says that the channel has drained. */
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
  /** Asks `authenticate` about the same token again, for `timeouts.reauthenticateMs`. */
  readonly reauthenticate?: () => Promise<Auth | undefined>;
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
