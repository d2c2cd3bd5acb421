import { pathToFileURL } from 'node:url';
import type { Cell, Row } from '@mcp-resources/database';
import Blocking from 'libsql';
import Threaded from 'libsql/promise';
import { Code, codeOf, unreadable } from './errors.ts';

// libsql ends the process on text that is not UTF-8, and cuts text at a NUL. So no statement in this
// package selects stored text as text: it selects its bytes.

const MOST_PREPARED = 100;
/** An interrupt that comes before its statement has started is lost, so it is repeated. */
const INTERRUPT_EVERY_MS = 10;

interface Prepared {
  raw(isRaw: boolean): Prepared;
  safeIntegers(isSafe: boolean): Prepared;
  get(values: readonly Cell[]): unknown;
  all(values: readonly Cell[]): unknown;
}

/** Runs one statement at a time, off the main thread. */
export interface Connection {
  all(sql: string, values: readonly Cell[], signal: AbortSignal): Promise<Row[]>;
  close(): void;
}

/** libsql would sort in memory. */
export const SET_UP = 'pragma temp_store = file';

/** libsql ignores its `readonly` option. */
export function uriOf(path: string): string {
  return `${pathToFileURL(path).href}?mode=ro`;
}

function open<T>(Driver: new (uri: string, options: object) => T, path: string): T {
  try {
    return new Driver(uriOf(path), {});
  } catch (error) {
    throw unreadable(error);
  }
}

function remember(cache: Map<string, Prepared>, sql: string, statement: Prepared): Prepared {
  if (cache.size === MOST_PREPARED) cache.clear();
  cache.set(sql, statement.raw(true).safeIntegers(true));
  return statement;
}

/** For what takes microseconds, and so less time than handing it to a thread. */
export class QuickConnection {
  readonly #database: Blocking.Database;
  readonly #prepared = new Map<string, Prepared>();
  /** Until it has run to its end, the locks that other statements take would never be let go. */
  #lockedOut: Prepared | undefined;
  #isClosed = false;

  constructor(path: string) {
    this.#database = open(Blocking, path);
  }

  /** libsql does not reset a statement that fails, and its next run would ignore the new values. */
  first(sql: string, values: readonly Cell[] = []): Row | undefined {
    // libsql would end the process.
    if (this.#isClosed) throw new Error('The connection is closed');
    if (this.#lockedOut) this.#get(this.#lockedOut, []);
    const statement =
      this.#prepared.get(sql) ??
      remember(this.#prepared, sql, this.#database.prepare(sql) as Prepared);
    return this.#get(statement, values);
  }

  /** Runs `work` on one state of the database. */
  inTransaction<T>(work: () => T): T {
    this.#database.exec('begin');
    try {
      return work();
    } finally {
      if (this.#database.inTransaction) this.#database.exec('rollback');
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#prepared.clear();
    this.#database.close();
  }

  #get(statement: Prepared, values: readonly Cell[]): Row | undefined {
    this.#lockedOut = undefined;
    try {
      return statement.get(values) as Row | undefined;
    } catch (error) {
      if (codeOf(error) === Code.busy) this.#lockedOut = statement;
      else this.#prepared.clear();
      throw error;
    }
  }
}

/**
 * libsql finds only the first row in a thread, and the others on the main one, so a statement that
 * may be slow must end in a sort.
 */
export class ThreadConnection implements Connection {
  readonly #database: Threaded;
  readonly #prepared = new Map<string, Prepared>();
  #isSetUp = false;

  constructor(path: string) {
    this.#database = open(Threaded, path);
  }

  async all(sql: string, values: readonly Cell[], signal: AbortSignal): Promise<Row[]> {
    let timer: NodeJS.Timeout | undefined;
    const interrupt = () => {
      timer = setInterval(() => this.#database.interrupt(), INTERRUPT_EVERY_MS);
    };
    signal.throwIfAborted();
    signal.addEventListener('abort', interrupt);
    try {
      if (!this.#isSetUp) await this.#database.exec(SET_UP);
      this.#isSetUp = true;
      const statement =
        this.#prepared.get(sql) ?? remember(this.#prepared, sql, await this.#database.prepare(sql));
      return (await statement.all(values)) as Row[];
    } catch (error) {
      // One that was locked out must be tried again, and not left behind.
      if (codeOf(error) !== Code.busy) this.#prepared.delete(sql);
      throw error;
    } finally {
      signal.removeEventListener('abort', interrupt);
      clearInterval(timer);
    }
  }

  close(): void {
    this.#prepared.clear();
    this.#database.close();
  }
}
