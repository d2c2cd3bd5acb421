import type { ResourceServer } from '@mcp-resources/server';
import { type HttpListener, serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { serveExplorer } from './explorer.ts';
import type { Flags } from './flags.ts';
import { TOKENS } from './topics/users.ts';

/** Serves HTTP, WebSocket and the explorer on one port. Closing the result closes all three. */
export async function serveNetwork(
  server: ResourceServer,
  { port, auth }: Flags,
): Promise<HttpListener> {
  const http = await serveHttp(server, { port, fallback: serveExplorer });
  const webSocket = await serveWebSocket(server, { httpServer: http.httpServer });

  const page = new URL('/', http.url).href;
  const tokens = [...TOKENS.keys()];
  const pages = auth ? tokens.map((token) => `${page}#token=${token}`) : [page];
  const advice = auth
    ? `Send "Authorization: Bearer <token>" with ${tokens.join(' or ')}.`
    : 'No token is needed. To sign in as a sample user, add --auth.';

  console.log(`The demo is running. Ctrl+C stops it.

  HTTP       ${http.url}
  WebSocket  ${webSocket.url}
${pages.map((url) => `  Explorer   ${url}`).join('\n')}
  stdio      node ${process.argv[1]} --stdio

${advice}`);
  return http;
}
