import type { RequestListener, Server } from 'node:http';
import type { GateOptions } from '@mcp-resources/server/transport';

// The HTTP transport has the other half. A change to these shapes needs a new key.
const SHARING = Symbol.for('mcp-resources.sharing.1');

/** This transport, as `serveHttp` sees it. */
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

/** What `serveHttp` has left on its server. Any other server has nothing. */
export function sharingOf(httpServer: Server): Sharing | undefined {
  return Reflect.get(httpServer, SHARING);
}
