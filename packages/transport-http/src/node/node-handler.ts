import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import type { ResourceServer } from '@mcp-resources/server';
import { checkAudience } from '@mcp-resources/transport-shared';
import { checkHandlerOptions, type HandlerOptions } from '../options.ts';
import { Service } from '../service.ts';
import { NodeIo } from './node-io.ts';

/** Answers MCP requests, on whichever path they are routed to it. */
export interface NodeHandler {
  /** Takes a request of `node:http2`. */
  (request: Http2ServerRequest, response: Http2ServerResponse, body?: unknown): void;
  /** Where a framework has read the body, it is taken from `body` or else from `request.body`. */
  (request: IncomingMessage, response: ServerResponse, body?: unknown): void;
  /** Refuses new requests, ends subscriptions gracefully, and waits for requests in flight. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP inside your own Node server: `node:http`, `node:http2`, Express, Fastify. */
export function createNodeHandler(
  server: ResourceServer,
  options: HandlerOptions = {},
): NodeHandler {
  checkHandlerOptions(options);
  const service = new Service(server.endpoint, options);
  checkAudience(server.endpoint, options, service.gate);
  return handlerFor(service);
}

export function handlerFor(service: Service): NodeHandler {
  const pipelined = new WeakMap<Socket, number>();

  // A pipelined response never hears that its client has left, so nothing starts before its turn.
  const awaitTurn = ({ socket }: IncomingMessage, response: ServerResponse, io: NodeIo) => {
    const waiting = (pipelined.get(socket) ?? 0) + 1;
    pipelined.set(socket, waiting);
    if (waiting > service.endpoint.limits.requestsInFlight) socket.destroy();
    response.once('socket', () => {
      pipelined.set(socket, (pipelined.get(socket) ?? 1) - 1);
      // Node is still handing the socket over, and would finish a response sent now twice.
      process.nextTick(() => service.serve(io));
    });
  };

  const handler = (request: IncomingMessage, response: ServerResponse, body?: unknown) => {
    // Express passes `next` in that place.
    const parsed = typeof body === 'function' ? undefined : body;
    const io = new NodeIo(request, response, service.timing.bodyTimeoutMs, parsed);
    if (response.socket) service.serve(io);
    else awaitTurn(request, response, io);
  };
  // The requests of `node:http2` imitate those of `node:http` in all that is used of them.
  return Object.assign(handler, { close: () => service.close() }) as NodeHandler;
}
