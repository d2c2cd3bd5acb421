import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { ResourceServer } from '@mcp-resources/server';
import { checkHandlerOptions, type HandlerOptions } from '../options.ts';
import { Service } from '../service.ts';
import { Deadlines } from './deadlines.ts';
import { NodeWire } from './node-wire.ts';

/** Answers MCP requests, on whichever path they are routed to it. */
export interface NodeHandler {
  /** Where a framework has read the body, it is taken from `body` or else from `request.body`. */
  (request: IncomingMessage, response: ServerResponse, body?: unknown): void;
  /** Refuses new requests, ends subscriptions gracefully, and waits for requests in flight. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP inside your own Node server: `node:http`, Express, Fastify. */
export function createNodeHandler(
  server: ResourceServer,
  options: HandlerOptions = {},
): NodeHandler {
  checkHandlerOptions(options);
  return handlerFor(new Service(server.endpoint, options));
}

export function handlerFor(service: Service): NodeHandler {
  const deadlines = new Deadlines(service.timing.bodyTimeoutMs);
  const pipelined = new WeakMap<Socket, number>();

  // A pipelined response never hears that its client has left, so nothing starts before its turn.
  const awaitTurn = ({ socket }: IncomingMessage, response: ServerResponse, wire: NodeWire) => {
    const waiting = (pipelined.get(socket) ?? 0) + 1;
    pipelined.set(socket, waiting);
    if (waiting > service.endpoint.limits.requestsInFlight) socket.destroy();
    response.once('socket', () => {
      pipelined.set(socket, (pipelined.get(socket) ?? 1) - 1);
      // Node is still handing the socket over, and would finish a response sent now twice.
      process.nextTick(() => service.serve(wire));
    });
  };

  const handler = (request: IncomingMessage, response: ServerResponse, body?: unknown) => {
    // Express passes `next` in that place.
    const parsed = typeof body === 'function' ? undefined : body;
    const wire = new NodeWire(request, response, deadlines, parsed);
    if (response.socket) service.serve(wire);
    else awaitTurn(request, response, wire);
  };
  return Object.assign(handler, { close: () => service.close() });
}
