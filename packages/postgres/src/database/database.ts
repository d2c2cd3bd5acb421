import { AwayError, explain, sqlState } from '../errors.ts';
import type { Driver, Query } from './driver.ts';
import type { Actor } from './identity.ts';
import { literal, OUTPUT_SETTINGS } from './sql.ts';

export interface Transaction {
  readonly query: Query;
  readonly actor: Actor;
  /** Whether an earlier try ran into a migration, or into a standby's recovery. */
  readonly isRetry: boolean;
}

type Work<T> = (transaction: Transaction) => Promise<T>;

interface DatabaseSettings {
  readonly timeoutMs: number;
  /** Whether the encoding is `SQL_ASCII`, in which text is any bytes. */
  readonly hasRawText?: boolean;
}

/** The states of a column, table, type or operator that has just gone, and of conflicts. */
const PASSING = /^(42(703|P01|704|883|804)|40001|40P01)$/;
const MOST_TRIES = 3;

/** Runs read-only transactions, which leave nothing behind on their connection. */
export class Database {
  readonly #driver: Driver;
  readonly #setUp: string;
  /** Is told why the database is away, once for each outage. */
  readonly #report: (error: unknown) => void;
  #isAway = false;

  constructor(driver: Driver, settings: DatabaseSettings, report: (error: unknown) => void) {
    this.#report = report;
    this.#driver = driver;
    const locals = {
      ...OUTPUT_SETTINGS,
      statement_timeout: `${settings.timeoutMs}`,
      // Compiling a query takes far longer than reading a page.
      jit: 'off',
      // Or one stray byte would fail a whole page.
      ...(settings.hasRawText && { client_encoding: 'SQL_ASCII' }),
    };
    this.#setUp = [
      'set transaction isolation level read committed, read only',
      ...Object.entries(locals).map(([name, value]) => `set local ${name} = ${literal(value)}`),
    ].join('; ');
  }

  async as<T>(actor: Actor, work: Work<T>, signal?: AbortSignal): Promise<T> {
    const { role, settings } = actor;
    const assignments = role === undefined ? settings : [...settings, ['role', role]];
    const calls = assignments.map((_, n) => `set_config($${2 * n + 1}, $${2 * n + 2}, true)`);
    for (let tries = 1; ; tries++) {
      const run = async (query: Query) => {
        this.#isAway = false;
        if (calls.length > 0) await query(`select ${calls.join(', ')}`, assignments.flat());
        return work({ query, actor, isRetry: tries > 1 });
      };
      try {
        return await this.#driver.transaction(this.#setUp, run, signal);
      } catch (error) {
        if (tries < MOST_TRIES && PASSING.test(sqlState(error) ?? '')) continue;
        if (error instanceof AwayError && !this.#isAway) {
          this.#isAway = true;
          this.#report(error.forOperator());
        }
        throw explain(error);
      }
    }
  }
}
