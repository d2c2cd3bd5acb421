import { checkOptions, type GateOptions } from '@mcp-resources/server/transport';

/** The options of every HTTP handler. */
export interface HandlerOptions extends GateOptions {
  /** The time between keep-alive comments on a stream. Default: 15 seconds. */
  readonly keepAliveMs?: number;
  /** Ends each listen stream and legacy GET stream gracefully after this long. Default: never. */
  readonly streamLifetimeMs?: number;
  /** How long a request's body may take to arrive. Default: 15 seconds. */
  readonly bodyTimeoutMs?: number;
  /** How long `close` waits for requests in flight before it aborts them. Default: 5 seconds. */
  readonly closeTimeoutMs?: number;
}

export interface Timing {
  readonly keepAliveMs: number;
  readonly streamLifetimeMs: number | undefined;
  readonly bodyTimeoutMs: number;
  readonly closeTimeoutMs: number;
}

/** `others` names the options that the caller takes besides. */
export function checkHandlerOptions(options: HandlerOptions, others: readonly string[] = []): void {
  checkOptions(options, [...others, 'allowedHosts', 'allowedOrigins', 'protectedResource'], {
    keepAliveMs: 1,
    streamLifetimeMs: 1,
    bodyTimeoutMs: 1,
    closeTimeoutMs: 0,
  });
}

export function timingOf({
  keepAliveMs = 15_000,
  streamLifetimeMs,
  bodyTimeoutMs = 15_000,
  closeTimeoutMs = 5000,
}: HandlerOptions): Timing {
  return { keepAliveMs, streamLifetimeMs, bodyTimeoutMs, closeTimeoutMs };
}
