import type { Core } from '../core.ts';
import { Peer } from '../requests/peer.ts';
import { Quota } from '../requests/quota.ts';
import { SessionHost } from '../sessions/session-host.ts';
import { ConnectionLine } from './connection-line.ts';
import { ReplyLine } from './reply-line.ts';
import type { Endpoint } from './seam.ts';

export function createEndpoint(core: Core): Endpoint {
  const stateless = { inFlight: new Quota(core.limits, 'statelessRequests') };
  return {
    limits: core.limits,
    authenticate: core.options.authenticate,
    sessions: new SessionHost(core),
    report: core.report,
    connect: (channel, caller) => new ConnectionLine(core, channel, caller?.auth),
    exchange(message, channel, options = {}) {
      const line = new ReplyLine(core, channel, options);
      new Peer(core, stateless).receive(message, line);
      return line;
    },
    onClose(listener) {
      core.closers.add(listener);
      return () => core.closers.delete(listener);
    },
  };
}
