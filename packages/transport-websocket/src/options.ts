import type { Server } from 'node:http';
import { checkOptions, type GateOptions } from '@mcp-resources/server/transport';
import { normalizePath } from '@mcp-resources/transport-shared';

/** The options of `serveWebSocket`. Give either `httpServer` or `port`. */
export interface ServeWebSocketOptions extends GateOptions {
  /**
   * An HTTP or HTTPS server to share. If it is from `serveHttp`, the `allowedHosts`,
   * `allowedOrigins` and `protectedResource` given there are the defaults here.
   */
  readonly httpServer?: Server;
  /** A port of its own to listen on, or 0 for any free one. */
  readonly port?: number;
  /** The address to listen on, with `port`. Default: `127.0.0.1`. */
  readonly host?: string;
  /** The path of the endpoint. Default: `/mcp`. */
  readonly path?: string;
  /** The time between pings. A client that shows no life from one to the next is dropped. Default: 30 seconds. */
  readonly heartbeatMs?: number;
  /** How long `close` waits for requests in flight before it aborts them. Default: 5 seconds. */
  readonly closeTimeoutMs?: number;
}

export interface Settings {
  readonly path: string;
  readonly heartbeatMs: number;
  readonly closeTimeoutMs: number;
}

export function settingsOf(options: ServeWebSocketOptions): Settings {
  checkOptions(
    options,
    ['httpServer', 'port', 'host', 'path', 'allowedHosts', 'allowedOrigins', 'protectedResource'],
    { heartbeatMs: 1, closeTimeoutMs: 0 },
  );
  const { httpServer, port, host } = options;
  if (httpServer ? port !== undefined || host !== undefined : port === undefined) {
    throw new TypeError('serveWebSocket takes either httpServer, or port and perhaps host');
  }
  return {
    path: normalizePath(options.path),
    heartbeatMs: options.heartbeatMs ?? 30_000,
    closeTimeoutMs: options.closeTimeoutMs ?? 5000,
  };
}
