import {
  createServer,
  type IncomingMessage,
  maxHeaderSize,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { ResourceServer } from '@mcp-resources/server';
import type { HandlerOptions } from '../options.ts';
import { Service } from '../service.ts';
import { listen, prepareToStop } from './listening.ts';
import { handlerFor } from './node-handler.ts';
import { pathOf } from './node-wire.ts';

/** The options of `serveHttp`. */
export interface ServeHttpOptions extends HandlerOptions {
  /** The port to listen on, or 0 for any free one. Default: 3000. */
  readonly port?: number;
  /** The address to listen on. Default: `127.0.0.1`. */
  readonly host?: string;
  /** The path of the endpoint. Default: `/mcp`. */
  readonly path?: string;
  /** Gets the requests for every other path, with no check of host, origin or token. Default: 404. */
  readonly fallback?: (request: IncomingMessage, response: ServerResponse) => unknown;
}

/** A running HTTP server. */
export interface HttpListener {
  /** The URL of the endpoint. */
  readonly url: string;
  /** The Node server. It emits `closing` when `close` begins, for whatever else shares it. */
  readonly httpServer: Server;
  /** Stops listening, ends subscriptions gracefully, and waits for requests in flight. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP on a port of its own, until it or the server is closed. */
export async function serveHttp(
  server: ResourceServer,
  options: ServeHttpOptions = {},
): Promise<HttpListener> {
  const { endpoint } = server;
  const { port = 3000, host = '127.0.0.1' } = options;
  const path = normalizePath(options.path ?? '/mcp');
  const service = new Service(endpoint, options, path);
  const handler = handlerFor(service);

  const { fallback = (_request, response) => say(response, 404, `The MCP endpoint is ${path}`) } =
    options;
  const fallBack = async (request: IncomingMessage, response: ServerResponse) => {
    try {
      await fallback(request, response);
    } catch (error) {
      endpoint.report(error);
      if (response.headersSent) response.destroy();
      else say(response, 500, 'Internal error');
    }
  };
  const isOurs = (target: string) =>
    target === path || target === `${path}/` || service.gate.metadata('', target, path);

  const httpServer = createServer(
    {
      // `Mcp-Name` repeats the URI, and in base64 a character takes up to four bytes.
      maxHeaderSize: maxHeaderSize + 4 * endpoint.limits.uriLength,
    },
    (request, response) => (isOurs(pathOf(request.url)) ? handler : fallBack)(request, response),
  );
  const stop = prepareToStop(httpServer, service.timing.closeTimeoutMs);
  const origin = await listen(httpServer, port, host).catch(async (error) => {
    await service.close();
    throw error;
  });
  httpServer.on('error', (error) => endpoint.report(error));

  let closed: Promise<void> | undefined;
  const shutDown = async () => {
    httpServer.emit('closing');
    await Promise.all([service.close(), stop()]);
    unregister();
  };
  const close = () => {
    closed ??= shutDown();
    return closed;
  };
  const unregister = endpoint.onClose(close);
  return { url: origin + path, httpServer, close };
}

/** The path as clients will spell it, without a slash at the end. */
function normalizePath(path: string): string {
  if (!/^\/[^?#]*$/.test(path)) {
    throw new TypeError(`path must start with a slash and have no query, like /mcp, not "${path}"`);
  }
  return new URL(`http://localhost${path}`).pathname.replace(/(?<=.)\/$/, '');
}

function say(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}
