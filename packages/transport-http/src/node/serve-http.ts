import {
  createServer,
  type IncomingMessage,
  maxHeaderSize,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { ResourceServer } from '@mcp-resources/server';
import { createGate } from '@mcp-resources/server/transport';
import { checkHandlerOptions, type HandlerOptions } from '../options.ts';
import { Service } from '../service.ts';
import { listen, prepareToStop } from './listening.ts';
import { handlerFor } from './node-handler.ts';
import { pathOf } from './node-wire.ts';
import { share } from './sharing.ts';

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
  /** The Node server, which `serveWebSocket` can share. */
  readonly httpServer: Server;
  /** Stops listening, ends subscriptions gracefully, and waits for requests in flight. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP on a port of its own, until it or the server is closed. */
export async function serveHttp(
  server: ResourceServer,
  options: ServeHttpOptions = {},
): Promise<HttpListener> {
  checkHandlerOptions(options, ['port', 'host', 'path', 'fallback']);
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
  const route = (request: IncomingMessage) => {
    const target = pathOf(request.url);
    const isOurs =
      target === path || target === `${path}/` || service.gate.hasMetadata(target, path);
    if (isOurs) return handler;
    return [...guests].find((guest) => guest.hasMetadata(target))?.answer ?? fallBack;
  };

  const httpServer = createServer(
    {
      // `Mcp-Name` repeats the URI, and in base64 a character takes up to four bytes.
      maxHeaderSize: maxHeaderSize + 4 * endpoint.limits.uriLength,
    },
    (request, response) => route(request)(request, response),
  );
  // Left to itself, Node would ask even for a body that is about to be refused for its size.
  httpServer.on('checkContinue', (request, response) => {
    const isTooLarge = Number(request.headers['content-length']) > endpoint.limits.messageSize;
    if (!isTooLarge || route(request) !== handler) response.writeContinue();
    httpServer.emit('request', request, response);
  });
  const guests = share(httpServer, options);
  const stop = prepareToStop(httpServer, service.timing.closeTimeoutMs);
  const starting = listen(httpServer, port, host);

  let closed: Promise<void> | undefined;
  const shutDown = async () => {
    if (!httpServer.listening) await Promise.allSettled([starting]);
    await Promise.all([...[...guests].map((guest) => guest.close()), service.close(), stop()]);
    unregister();
  };
  const close = () => {
    closed ??= shutDown();
    return closed;
  };
  const unregister = endpoint.onClose(close);

  try {
    const address = await starting;
    if (closed) throw new Error('The server was closed before HTTP could start');
    httpServer.on('error', (error) => endpoint.report(error));
    const allowedHosts = [...(options.allowedHosts ?? []), address];
    service.gate = createGate(endpoint, { ...options, allowedHosts });
    return { url: `http://${address}${path}`, httpServer, close };
  } catch (error) {
    await close();
    throw error;
  }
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
