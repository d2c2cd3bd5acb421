import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { ResourceServer } from '@mcp-resources/server';
import { createFetchHandler, type HandlerOptions } from '@mcp-resources/transport-http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { onTestFinished } from 'vitest';

/** Listens on a free loopback port until the test ends, and gives the URL of `path`. */
export async function listening(httpServer: Server, path = '/mcp') {
  await once(httpServer.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    httpServer.close();
    httpServer.closeAllConnections();
  });
  return `http://127.0.0.1:${(httpServer.address() as AddressInfo).port}${path}`;
}

/** An address of the loopback interface that the default rule for hosts does not know. */
export const UNLISTED_ADDRESS = '::ffff:127.0.0.1';

/** Both ways to serve HTTP, each on a real socket. */
export const HOSTS = [
  {
    name: 'serveHttp',
    serve: (server: ResourceServer, options: HandlerOptions = {}) =>
      serveHttp(server, { port: 0, ...options }),
  },
  {
    name: 'createFetchHandler',
    async serve(server: ResourceServer, options: HandlerOptions = {}) {
      const handler = createFetchHandler(server, options);
      const listener = getRequestListener(handler, { overrideGlobalObjects: false });
      return { url: await listening(createServer(listener)), close: handler.close };
    },
  },
];
