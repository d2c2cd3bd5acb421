import type { Caller, Link, ReplyChannel, StreamChannel } from '../rpc/channel.ts';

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
