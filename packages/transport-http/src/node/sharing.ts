import type { RequestListener, Server } from 'node:http';
import type { GateOptions } from '@mcp-resources/server/transport';

// The WebSocket transport has the other half. A change to these shapes needs a new key.
const SHARING = Symbol.for('mcp-resources.sharing.1');

/** Another transport on the same port. */
interface Guest {
  /** Whether `path` is that of its protected-resource metadata. */
  hasMetadata(path: string): boolean;
  /** Answers a request for that. */
  readonly answer: RequestListener;
  close(): Promise<void>;
}

/** Leaves the options on the server for other transports to inherit. They join the returned set. */
export function share(httpServer: Server, options: GateOptions): ReadonlySet<Guest> {
  const guests = new Set<Guest>();
  Object.defineProperty(httpServer, SHARING, { value: { options, guests } });
  return guests;
}
