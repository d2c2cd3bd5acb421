import type { Limits, Timeouts } from '../base/options.ts';
import type { Origin } from '../dispatch/origin.ts';
import type { SubscriberOrigin } from '../live/recipient.ts';
import type { ClientState } from './codec.ts';
import { askLegacy } from './legacy-codec.ts';
import type { SessionState } from './session.ts';

/** The origin of a legacy session's subscriber, through which its client is asked outside any request. */
export function sessionOrigin(
  place: Origin['place'],
  { revision, client }: SessionState,
  conversation: ClientState,
  parts: { readonly limits: Limits; readonly timeouts: Timeouts },
): SubscriberOrigin {
  return {
    revision,
    client,
    place,
    isStateless: false,
    get session() {
      return conversation.session?.state;
    },
    ask(key, question, output, signal) {
      const incoming = { conversation };
      const asking = { revision, client, output, signal, incoming, defer() {}, onEnding() {} };
      return askLegacy(key, question, asking, parts);
    },
  };
}
