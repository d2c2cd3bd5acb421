import type { RequestListener, Server } from 'node:http';
import type { GateOptions } from '@mcp-resources/server/transport';

// Two packages meet here, perhaps of different versions, so a change to these shapes needs a new key.
const SHARING = Symbol.for('mcp-resources.sharing.1');

/** Another transport on the port of `serveHttp`. */
export interface Guest {
  /** Whether `path` is that of its protected-resource metadata. */
  hasMetadata(path: string): boolean;
  /** Answers a request for that. */
  readonly answer: RequestListener;
  close(): Promise<void>;
}

interface Sharing {
  readonly options: GateOptions;
  readonly guests: Set<Guest>;
}

/** Leaves the options on the server for other transports to inherit. They join the returned set. */
export function share(httpServer: Server, options: GateOptions): ReadonlySet<Guest> {
  const sharing: Sharing = { options, guests: new Set() };
  Object.defineProperty(httpServer, SHARING, { value: sharing });
  return sharing.guests;
}

/** What `share` has left on a server. Any other server has nothing. */
export function sharingOf(httpServer: Server): Sharing | undefined {
  return Reflect.get(httpServer, SHARING);
}
