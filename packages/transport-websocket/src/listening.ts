import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6 } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import type { Gate } from '@mcp-resources/server/transport';
import { denial, pathOf } from './handshake.ts';

/** Starts a server that has nothing to say over plain HTTP, except how to get a token. */
export async function listen(
  gate: Gate,
  path: string,
  port: number | undefined,
  host = '127.0.0.1',
): Promise<Server> {
  const httpServer = createServer((request, response) => {
    const { host = '', origin } = request.headers;
    const refused = gate.checkSource(host, origin);
    const metadata = refused ? undefined : gate.metadata(host, pathOf(request), path);
    const { status, body } = metadata
      ? { status: 200, body: metadata }
      : (refused ?? denial(426, `Open a WebSocket to ${path}`));
    response.writeHead(status, {
      'content-type': 'application/json',
      connection: 'close',
      ...(status === 426 && { upgrade: 'websocket' }),
      ...(origin && !refused && { 'access-control-allow-origin': origin, vary: 'Origin' }),
    });
    response.end(body);
  });

  try {
    await once(httpServer.listen(port, host), 'listening');
    return httpServer;
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code !== 'EADDRINUSE') throw cause;
    const message = `Port ${port} on ${host} is already in use. Choose another, or 0 for any free port.`;
    throw Object.assign(new Error(message, { cause }), { code });
  }
}

/** Stops a server that `listen` started. It is done once its WebSockets have closed too. */
export function stopListening(httpServer: Server): Promise<unknown> {
  const closed = new Promise((resolve) => httpServer.close(resolve));
  httpServer.closeAllConnections();
  return closed;
}

/** The URL at which this machine reaches `path` on a server. */
export function urlOf(httpServer: Server, path: string): string {
  const bound = httpServer.address();
  if (bound === null) throw new Error('The WebSocket has no URL until httpServer is listening');
  if (typeof bound === 'string') return `ws+unix:${bound}:${path}`;
  const address = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  const scheme = httpServer instanceof TlsServer ? 'wss' : 'ws';
  return `${scheme}://${isIPv6(address) ? `[${address}]` : address}:${bound.port}${path}`;
}
