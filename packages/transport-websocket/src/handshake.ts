import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { Denial } from '@mcp-resources/server/transport';
import { isAt, pathOf } from '@mcp-resources/transport-shared';

export const SUBPROTOCOL = 'mcp';
const TOKEN_PREFIX = 'bearer.';

/** Whether an upgrade is to a WebSocket at `path`, with or without a slash at the end. */
export function asksForWebSocket(request: IncomingMessage, path: string): boolean {
  const isWebSocket = request.headers.upgrade?.toLowerCase() === 'websocket';
  return isWebSocket && isAt(pathOf(request.url), path);
}

/** Whether a client offers our subprotocol, or none at all. */
export function speaksMcp(request: IncomingMessage): boolean {
  const offered = subprotocolsOf(request);
  return offered.length === 0 || offered.includes(SUBPROTOCOL);
}

/** The `Authorization` header. Browsers cannot set it, so they offer the token as a subprotocol. */
export function authorizationOf(request: IncomingMessage): string | undefined {
  const offer = subprotocolsOf(request).find((name) => name.startsWith(TOKEN_PREFIX));
  return offer ? `Bearer ${offer.slice(TOKEN_PREFIX.length)}` : request.headers.authorization;
}

/** A refusal of this transport's own, in the form of the gate's. */
export function denial(status: number, message: string): Denial {
  const error = {
    code: status === 503 ? ErrorCode.Unavailable : ErrorCode.InvalidRequest,
    message,
  };
  return { status, body: JSON.stringify({ jsonrpc: '2.0', error }) };
}

/** Answers an upgrade with an error, and closes its socket. */
export function turnAway(socket: Socket, { status, challenge, body }: Denial): void {
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
    ...(challenge ? [`WWW-Authenticate: ${challenge}`] : []),
  ];
  socket.on('error', () => socket.destroy());
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}

function subprotocolsOf(request: IncomingMessage): string[] {
  return request.headers['sec-websocket-protocol']?.match(/[^\s,]+/g) ?? [];
}
