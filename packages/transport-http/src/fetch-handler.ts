import type { ResourceServer } from '@mcp-resources/server';
import { checkAudience } from '@mcp-resources/transport-shared';
import { FetchIo } from './fetch-io.ts';
import { checkHandlerOptions, type HandlerOptions } from './options.ts';
import { Service } from './service.ts';

/** Answers MCP requests, on whichever path they are routed to it. */
export interface FetchHandler {
  (request: Request): Promise<Response>;
  /** Refuses new requests, ends subscriptions gracefully, and waits for requests in flight. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP with web-standard requests and responses: Hono, Bun, Deno, Workers. */
export function createFetchHandler(
  server: ResourceServer,
  options: HandlerOptions = {},
): FetchHandler {
  checkHandlerOptions(options);
  const service = new Service(server.endpoint, options);
  checkAudience(server.endpoint, options, service.gate);
  const handler = (request: Request) =>
    new Promise<Response>((resolve) => {
      service.serve(new FetchIo(request, resolve, service.timing.bodyTimeoutMs));
    });
  return Object.assign(handler, { close: () => service.close() });
}
