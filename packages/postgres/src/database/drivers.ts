import type { Settings } from '../options.ts';
import type { Driver } from './driver.ts';
import { type Pglite, pgliteDriver } from './pglite-driver.ts';
import type { Pool } from './pool.ts';
import { poolDriver } from './pool-driver.ts';

/** A driver for each kind of work. */
export interface Drivers {
  readonly reads: Driver;
  /** For what subscriptions must know. Neither these nor the reads can crowd out the others. */
  readonly checks: Driver;
  /** Where changes are heard. */
  readonly listening: Driver;
}

export function driversFor(source: Pool | Pglite, { timeoutMs, live }: Settings): Drivers {
  const members: object = Object(source);
  if ('transaction' in members) {
    const driver = pgliteDriver(source as Pglite);
    return { reads: driver, checks: driver, listening: driver };
  }
  const pool = checkPool(source);
  const max = pool.options?.max ?? 10;
  const listensHere = live !== undefined && (live.pool ?? pool) === pool;
  if (listensHere && max === 1)
    throw new RangeError(
      'live keeps one connection to itself, so the pool needs a max of 2 or more',
    );

  // One is kept to listen on, and one for checks.
  const mostReads = live && Math.max(1, max - (listensHere ? 2 : 1));
  const reads = poolDriver(pool, timeoutMs, mostReads);
  const checks = poolDriver(pool, timeoutMs, Math.ceil(max / 4));
  const listening = live && !listensHere ? poolDriver(checkPool(live.pool), timeoutMs) : reads;
  return { reads, checks, listening };
}

function checkPool(source: unknown): Pool {
  const members: object = Object(source);
  // A single client has `connect` too, but nothing to count.
  if ('connect' in members && !('connectionParameters' in members)) return source as Pool;
  throw new TypeError('postgres takes a Pool from the package pg, or a PGlite instance');
}
