import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import type { Gate } from '@mcp-resources/server/transport';
import { denial, pathOf } from './handshake.ts';

/** Answers plain HTTP, to which this transport has nothing to say, except how to get a token. */
export function answerPlainly(
  gate: Gate,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const { host = '', origin } = request.headers;
  const target = pathOf(request);
  const refused = gate.checkSource(host, origin);
  const { status, body } =
    refused ??
    (gate.hasMetadata(target, path)
      ? { status: 200, body: gate.metadata(host, target, path) }
      : denial(426, `Open a WebSocket to ${path}`));
  response.writeHead(status, {
    'content-type': 'application/json',
    connection: 'close',
    ...(status === 426 && { upgrade: 'websocket' }),
    ...(origin && !refused && { 'access-control-allow-origin': origin, vary: 'Origin' }),
  });
  response.end(body);
}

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
  return `${httpServer instanceof TlsServer ? 'wss' : 'ws'}://${hostOf(bound)}${path}`;
}

/** The `Host` of that URL, once there is one. */
export function ownHosts(httpServer: Server): string[] {
  const bound = httpServer.address();
  return bound === null || typeof bound === 'string' ? [] : [hostOf(bound)];
}

function hostOf(bound: AddressInfo): string {
  const address = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  // A URL has no place for the zone of an IPv6 address.
  return `${isIPv6(address) ? `[${address.split('%')[0]}]` : address}:${bound.port}`;
}
