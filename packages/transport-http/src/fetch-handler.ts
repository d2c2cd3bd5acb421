import type { ResourceServer } from '@mcp-resources/server';
import { checkAudience } from '@mcp-resources/transport-shared';
import { FetchIo, type ResponseParts } from './fetch-io.ts';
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
  const handler = async (request: Request) => {
    const parts = await new Promise<ResponseParts>((resolve) => {
      service.serve(new FetchIo(request, resolve, service.timing.bodyTimeoutMs));
    });
    // The answer may have come about in another request, and on workerd a response made there is of no use.
    return new Response(...parts);
  };
  return Object.assign(handler, { close: () => service.close() });
}
