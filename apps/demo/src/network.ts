import { explorer } from '@mcp-resources/explorer';
import type { ResourceServer } from '@mcp-resources/server';
import { type HttpListener, serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import type { Flags } from './flags.ts';
import { TOKENS } from './topics/users.ts';

/** Serves HTTP, WebSocket and the explorer on one port. Closing the result closes all three. */
export async function serveNetwork(
  server: ResourceServer,
  { port, auth }: Flags,
): Promise<HttpListener> {
  const http = await serveHttp(server, { port, fallback: explorer() });
  const webSocket = await serveWebSocket(server, { httpServer: http.httpServer });

  const tokens = [...TOKENS.keys()].join(' or ');
  const advice = auth
    ? `Send "Authorization: Bearer <token>" with ${tokens}. The explorer asks for one.`
    : 'No token is needed. To sign in as a sample user, add --auth.';

  console.log(`The demo is running. Ctrl+C stops it.

  HTTP       ${http.url}
  WebSocket  ${webSocket.url}
  Explorer   ${new URL('/', http.url)}
  stdio      node ${process.argv[1]} --stdio

${advice}`);
  return http;
}
