import {
  createServer,
  type IncomingMessage,
  maxHeaderSize,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { ResourceServer } from '@mcp-resources/server';
import { createGate } from '@mcp-resources/server/transport';
import { checkAudience, isAt, normalizePath, pathOf } from '@mcp-resources/transport-shared';
import { listen, ownHosts, prepareToStop, share } from '@mcp-resources/transport-shared/node';
import { checkHandlerOptions, type HandlerOptions } from '../options.ts';
import { Service } from '../service.ts';
import { handlerFor } from './node-handler.ts';

/** The options of `serveHttp`. */
export interface ServeHttpOptions extends HandlerOptions {
  /** The port to listen on, or 0 for any free one. Default: 3000. */
  readonly port?: number;
  /** The address to listen on. Default: `127.0.0.1`. */
  readonly host?: string;
  /** The path of the endpoint. Default: `/mcp`. */
  readonly path?: string;
  /** How long a connection stays open between requests. Keep it above your balancer's. Default: 75 seconds. */
  readonly idleTimeoutMs?: number;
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
  checkHandlerOptions(options, ['port', 'host', 'path', 'fallback'], { idleTimeoutMs: 1 });
  const { endpoint } = server;
  const { port = 3000, host, idleTimeoutMs = 75_000 } = options;
  const path = normalizePath(options.path);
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
    if (isAt(target, path) || service.gate.hasMetadata(target, path)) return handler;
    return [...guests].find((guest) => guest.hasMetadata(target))?.answer ?? fallBack;
  };

  const httpServer = createServer(
    {
      // `Mcp-Name` repeats the URI, and in base64 a character takes up to four bytes.
      maxHeaderSize: maxHeaderSize + 4 * endpoint.limits.uriLength,
      keepAliveTimeout: Math.ceil(idleTimeoutMs),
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
    await starting;
    if (closed) throw new Error('The server was closed before HTTP could start');
    httpServer.on('error', (error) => endpoint.report(error));
    const hosts = ownHosts(httpServer);
    const url = `http://${hosts[0]}${path}`;
    const allowedHosts = [...(options.allowedHosts ?? []), ...hosts];
    service.gate = createGate(endpoint, { ...options, allowedHosts });
    checkAudience(endpoint, options, service.gate, url);
    return { url, httpServer, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function say(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}
