import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Gate } from '@mcp-resources/server/transport';
import { oneCopy, pathOf } from '@mcp-resources/transport-shared';
import { denial } from './handshake.ts';

/** Answers plain HTTP, to which this transport has nothing to say, except how to get a token. */
export function answerPlainly(
  gate: Gate,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const { host = '' } = request.headers;
  const origin = oneCopy(request.headers.origin);
  const target = pathOf(request.url);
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
