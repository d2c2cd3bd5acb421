import { checkOptions, type GateOptions } from '@mcp-resources/server/transport';

/** The options of every HTTP handler. */
export interface HandlerOptions extends GateOptions {
  /** The time between keep-alive comments on a stream. Default: 15 seconds. */
  readonly keepAliveMs?: number;
  /** Ends each listen stream and legacy GET stream gracefully after this long. Default: never. */
  readonly streamLifetimeMs?: number;
  /** How long a request's body may take to arrive. Default: 15 seconds. */
  readonly bodyTimeoutMs?: number;
  /** How long a client may take nothing of a response that waits for it, before it is dropped. Default: 30 seconds. */
  readonly sendTimeoutMs?: number;
  /** How long `close` waits for requests in flight before it aborts them. Default: 5 seconds. */
  readonly closeTimeoutMs?: number;
}

export interface Timing {
  readonly keepAliveMs: number;
  readonly streamLifetimeMs: number | undefined;
  readonly bodyTimeoutMs: number;
  readonly sendTimeoutMs: number;
  readonly closeTimeoutMs: number;
}

/** `names` and `durations` are the options that the caller takes besides. */
export function checkHandlerOptions(
  options: HandlerOptions,
  names: readonly string[] = [],
  durations: Readonly<Record<string, number>> = {},
): void {
  checkOptions(options, [...names, 'allowedHosts', 'allowedOrigins', 'protectedResource'], {
    ...durations,
    keepAliveMs: 1,
    streamLifetimeMs: 1,
    bodyTimeoutMs: 1,
    sendTimeoutMs: 1,
    closeTimeoutMs: 0,
  });
}

export function timingOf({
  keepAliveMs = 15_000,
  streamLifetimeMs,
  bodyTimeoutMs = 15_000,
  sendTimeoutMs = 30_000,
  closeTimeoutMs = 5000,
}: HandlerOptions): Timing {
  return { keepAliveMs, streamLifetimeMs, bodyTimeoutMs, sendTimeoutMs, closeTimeoutMs };
}
