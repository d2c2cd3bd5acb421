import { type MemoryConnection, memoryConnection } from './endpoint/memory-connection.ts';
import type { ResourceServer } from './resource-server.ts';
import type { Caller } from './rpc/channel.ts';

export type { MemoryConnection } from './endpoint/memory-connection.ts';

/** Connects to a server without a transport, to test it. `caller` says who is connecting. */
export function connectInMemory(server: ResourceServer, caller: Caller = {}): MemoryConnection {
  return memoryConnection(server.endpoint, caller);
}
