import { once } from 'node:events';
import type { Server } from 'node:http';
import { isIPv6, type Socket } from 'node:net';

const IDLE_CHECK_MS = 20;

export async function listen(httpServer: Server, port?: number, host = '127.0.0.1'): Promise<void> {
  // Node would take it to mean every address, which an unset variable should not bring about.
  if (!host) throw new TypeError('host must be an address, like 127.0.0.1, or 0.0.0.0 for all');
  try {
    await once(httpServer.listen(port, host), 'listening');
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code !== 'EADDRINUSE') throw cause;
    const message = `Port ${port} on ${host} is already in use. Choose another, or 0 for any free port.`;
    throw Object.assign(new Error(message, { cause }), { code });
  }
}

/** The host and port at which this machine reaches a server: none, unless it is listening on a port. */
export function ownHosts(httpServer: Server): string[] {
  const bound = httpServer.address();
  if (bound === null || typeof bound === 'string') return [];
  const address = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  // A URL has no place for the zone of an IPv6 address.
  return [`${isIPv6(address) ? `[${address.split('%')[0]}]` : address}:${bound.port}`];
}

/** Watches a server's connections. Returns the function that closes it, and them, within `timeoutMs`. */
export function prepareToStop(httpServer: Server, timeoutMs: number): () => Promise<void> {
  // Node's own list leaves out upgraded sockets, and counts one that never spoke as busy.
  const sockets = new Set<Socket>();
  function forget(this: Socket) {
    sockets.delete(this);
  }
  httpServer.on('connection', (socket) => {
    if (!sockets.has(socket)) sockets.add(socket.on('close', forget));
  });

  return async () => {
    const closed = new Promise((resolve) => httpServer.close(resolve));
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    // No event says that a kept-alive connection has become idle.
    const check = setInterval(() => httpServer.closeIdleConnections(), IDLE_CHECK_MS);
    const deadline = setTimeout(() => {
      for (const socket of sockets) socket.destroy();
    }, timeoutMs);
    await closed;
    clearInterval(check);
    clearTimeout(deadline);
  };
}
