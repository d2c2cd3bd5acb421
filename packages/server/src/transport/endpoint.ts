import { timeLeft } from '../auth.ts';
import { attempt } from '../awaitable.ts';
import type { Core } from '../core.ts';
import { Peer } from '../requests/peer.ts';
import { Quota } from '../requests/quota.ts';
import { SessionHost } from '../sessions/session-host.ts';
import { ConnectionLine } from './connection-line.ts';
import { ReplyLine } from './reply-line.ts';
import type { Caller, Channel, Endpoint, Link, Sessions } from './seam.ts';

const CLOSED_LINK: Link = { resume() {}, end() {}, abort() {} };

export function createEndpoint(core: Core): Endpoint {
  const stateless = { inFlight: new Quota(core.limits, 'statelessRequests') };
  return {
    limits: core.limits,
    authenticate: core.options.authenticate,
    sessions: forValidTokens(new SessionHost(core)),
    report: core.report,
    connect: (channel, caller) => new ConnectionLine(core, channel, caller?.auth),
    exchange(message, channel, options = {}) {
      if (hasExpired(options)) return turnAway(channel);
      const line = new ReplyLine(core, channel, options);
      new Peer(core, stateless).receive(message, line);
      return line;
    },
    onClose(listener) {
      // A closing server may be past its closers already.
      if (core.closed) queueMicrotask(() => attempt(listener, core.report));
      else core.closers.add(listener);
      return () => core.closers.delete(listener);
    },
  };
}

function forValidTokens(sessions: Sessions): Sessions {
  return {
    open: (message, channel, caller, onSession) =>
      hasExpired(caller) ? turnAway(channel) : sessions.open(message, channel, caller, onSession),
    exchange: (id, message, channel, caller) =>
      hasExpired(caller) ? turnAway(channel) : sessions.exchange(id, message, channel, caller),
    stream: (id, channel, caller) =>
      hasExpired(caller) ? turnAway(channel) : sessions.stream(id, channel, caller),
    end: (id, channel, caller) =>
      hasExpired(caller) ? turnAway(channel) : sessions.end(id, channel, caller),
  };
}

/** A token that was good when the transport checked it may run out while the message arrives. */
function hasExpired({ auth }: Caller): boolean {
  return timeLeft(auth) <= 0;
}

function turnAway(channel: Channel): Link {
  channel.close('expired');
  return CLOSED_LINK;
}
