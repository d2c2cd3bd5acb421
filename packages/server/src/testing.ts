import type { JSONRPCMessage } from '@mcp-resources/protocol';
import { MetaKey, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { ResourceError } from './base/errors.ts';
import type { ResourceServer } from './resource-server.ts';
import type { Caller } from './rpc/channel.ts';

/**
 * A client's end of a connection inside this process. Use `request` alone, or hand the whole
 * object to an official SDK's `Client` as its transport.
 */
export interface MemoryConnection {
  /**
   * Makes a request on revision 2026-07-28, and gives its result. An error answer rejects as a
   * `ResourceError` with that code, message and data.
   */
  request(method: string, params?: Record<string, unknown>): Promise<Record<string, unknown>>;
  /** Sends any message to the server. */
  send(message: unknown): Promise<void>;
  /** Gets each message from the server, except the answers to `request`. */
  onmessage?(message: JSONRPCMessage): void;
  /** Runs when either side has closed the connection. */
  onclose?(): void;
  /** Does nothing. The official SDKs call it. */
  start(): Promise<void>;
  /** Disconnects, as a client that vanishes would. */
  close(): Promise<void>;
}

interface Answer {
  id?: unknown;
  result: Record<string, unknown>;
  error?: { code: number; message: string; data?: unknown };
}

/** Connects to a server without a transport, to test it. `caller` says who is connecting. */
export function connectInMemory(server: ResourceServer, caller: Caller = {}): MemoryConnection {
  const waiting = new Map<unknown, (answer?: Answer) => void>();
  let requests = 0;
  let closed = false;

  const deliver = (json: string) => {
    const message = JSON.parse(json);
    const settle = waiting.get(message.id);
    waiting.delete(message.id);
    if (settle) settle(message);
    else client.onmessage?.(message);
  };
  const hangUp = () => {
    if (closed) return;
    closed = true;
    for (const settle of waiting.values()) settle();
    waiting.clear();
    client.onclose?.();
  };

  // As on a real transport, the client's code never runs inside the server's.
  const connection = server.endpoint.connect(
    {
      send(json) {
        queueMicrotask(() => deliver(json));
        return true;
      },
      close: () => queueMicrotask(hangUp),
    },
    caller,
  );

  const client: MemoryConnection = {
    async request(method, params = {}) {
      const id = `memory-${++requests}`;
      const _meta = {
        [MetaKey.ProtocolVersion]: MODERN_REVISION,
        [MetaKey.ClientCapabilities]: {},
        ...(params._meta as object | undefined),
      };
      const answer = await new Promise<Answer | undefined>((resolve, reject) => {
        waiting.set(id, resolve);
        client.send({ jsonrpc: '2.0', id, method, params: { ...params, _meta } }).catch(reject);
      });
      if (!answer) throw new Error('The connection closed before the answer came');
      if (answer.error) throw new ResourceError(answer.error.message, answer.error);
      return answer.result;
    },
    async send(message) {
      if (closed) throw new Error('The connection is closed');
      connection.receive(JSON.stringify(message));
    },
    async start() {},
    async close() {
      connection.abort();
      hangUp();
    },
  };
  return client;
}
