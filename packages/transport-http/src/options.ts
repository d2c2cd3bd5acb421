import type { GateOptions } from '@mcp-resources/server/transport';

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

// Timers take anything longer to mean at once.
const LONGEST_MS = 2 ** 31 - 1;

export function timingOf(options: HandlerOptions): Timing {
  const duration = (name: keyof Timing, least: number) => {
    const ms = options[name];
    if (ms === undefined || (typeof ms === 'number' && ms >= least && ms <= LONGEST_MS)) return ms;
    throw new RangeError(`${name} must be a number from ${least} to ${LONGEST_MS}, not ${ms}`);
  };
  return {
    keepAliveMs: duration('keepAliveMs', 1) ?? 15_000,
    streamLifetimeMs: duration('streamLifetimeMs', 1),
    bodyTimeoutMs: duration('bodyTimeoutMs', 1) ?? 15_000,
    closeTimeoutMs: duration('closeTimeoutMs', 0) ?? 5000,
  };
}
