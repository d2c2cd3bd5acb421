import type { Auth } from '@mcp-resources/server';
import { AwayError } from '../errors.ts';
import type { Settings } from '../options.ts';
import type { Driver, Query } from './driver.ts';
import { type Assignments, identify } from './identity.ts';
import { type Pglite, pgliteDriver } from './pglite-driver.ts';
import { type Pool, poolDriver } from './pool-driver.ts';
import { literal, OUTPUT_SETTINGS } from './sql.ts';
import { explain } from './sql-errors.ts';

export interface Caller {
  readonly auth: Auth | undefined;
  readonly signal?: AbortSignal;
}

export interface Transaction {
  readonly query: Query;
  /** Absent for the pool's own user. */
  readonly role: string | undefined;
}

type Work<T> = (transaction: Transaction) => Promise<T>;

export function driverFor(source: Pool | Pglite, timeoutMs: number): Driver {
  const members: object = Object(source);
  if ('transaction' in members) return pgliteDriver(source as Pglite);
  // A single client has `connect` too, but nothing to count.
  if ('connect' in members && !('connectionParameters' in members))
    return poolDriver(source as Pool, timeoutMs);
  throw new TypeError('postgres takes a Pool from the package pg, or a PGlite instance');
}

/** Runs read-only transactions, which leave nothing behind on their connection. */
export class Database {
  readonly #driver: Driver;
  readonly #as: Settings['as'];
  readonly #setUp: string;
  /** Is told why the database is away, once for each outage. */
  readonly #report: (error: unknown) => void;
  #isAway = false;

  constructor(driver: Driver, { as, timeoutMs }: Settings, report: (error: unknown) => void) {
    this.#report = report;
    this.#driver = driver;
    this.#as = as;
    // Compiling a query takes far longer than reading a page.
    const settings = { ...OUTPUT_SETTINGS, statement_timeout: `${timeoutMs}`, jit: 'off' };
    this.#setUp = [
      'set transaction isolation level read committed, read only',
      ...Object.entries(settings).map(([name, value]) => `set local ${name} = ${literal(value)}`),
    ].join('; ');
  }

  async asCaller<T>({ auth, signal }: Caller, work: Work<T>): Promise<T> {
    return this.as(await this.identify(auth), work, signal);
  }

  identify(auth: Auth | undefined): Promise<Assignments> | Assignments {
    return this.#as ? identify(this.#as, auth) : [];
  }

  /** With no assignments, this is the pool's own user. */
  async as<T>(assignments: Assignments, work: Work<T>, signal?: AbortSignal): Promise<T> {
    const calls = assignments.map((_, n) => `set_config($${2 * n + 1}, $${2 * n + 2}, true)`);
    const run = async (query: Query) => {
      this.#isAway = false;
      if (calls.length > 0) await query(`select ${calls.join(', ')}`, assignments.flat());
      return work({ query, role: assignments.at(-1)?.[1] });
    };
    try {
      return await this.#driver.transaction(this.#setUp, run, signal);
    } catch (error) {
      if (error instanceof AwayError && !this.#isAway) {
        this.#isAway = true;
        this.#report(error.forOperator());
      }
      throw explain(error);
    }
  }
}
