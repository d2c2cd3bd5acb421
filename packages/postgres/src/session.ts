import {
  type Cell,
  type CheckedQuery,
  identifier,
  invalid,
  type Session,
  type Syntax,
} from '@mcp-resources/database';
import type { Catalog, Table } from './catalog/catalog.ts';
import type { Column } from './catalog/types.ts';
import type { Transaction } from './database/database.ts';
import { explainQueryError } from './query/errors.ts';
import { refuseLookups, refuseOverloads } from './query/overloads.ts';
import { RESULTS } from './query/results.ts';

/** One transaction, as the shared layer sees it. */
export class PostgresSession implements Session<Column> {
  readonly syntax: Syntax<Column>;
  readonly results = RESULTS;
  readonly #transaction: Transaction;
  readonly #catalog: Catalog;
  /** Those that were handed out, and so may be read. */
  readonly #tables = new Set<Table>();
  #hasRun = false;

  constructor(transaction: Transaction, catalog: Catalog, syntax: Syntax<Column>) {
    this.#transaction = transaction;
    this.#catalog = catalog;
    this.syntax = syntax;
  }

  get columns(): Column[] {
    return [...this.#tables].flatMap(({ columns }) => columns);
  }

  async tables(): Promise<readonly Table[]> {
    const tables = await this.#catalog.tables(this.#transaction);
    for (const table of tables) this.#tables.add(table);
    return tables;
  }

  async table(name: string): Promise<Table> {
    let table = await this.#catalog.table(this.#transaction, name);
    if (this.#transaction.isRetry) {
      // This takes the table's lock, so no migration can come between the look and the read again.
      await this.#transaction.query(`select from ${this.syntax.source(table)} limit 0`);
      table = await this.#catalog.table(this.#transaction, name);
    }
    this.#tables.add(table);
    return table;
  }

  /** Look up every table before the first of these, which may widen the search path. */
  async query(text: string, cells: readonly Cell[]) {
    const values = cells.map((cell) => (cell === null ? null : String(cell)));
    if (values.some((value) => value?.includes('\0')))
      throw invalid('A value cannot hold a NUL character.');
    if (!this.#hasRun) await this.#reachOperators();
    this.#hasRun = true;
    return this.#transaction.query(text, values);
  }

  async runChecked(text: string, query: CheckedQuery) {
    refuseLookups(this.#tables, query);
    // Before the statement is even planned, since planning may call its functions.
    await refuseOverloads(this, query);
    return this.query(text, []).catch((error) => {
      throw explainQueryError(error);
    });
  }

  /** Off the search path, `citext` would be compared as text, and `ltree` not at all. */
  async #reachOperators(): Promise<void> {
    const schemas = new Set(this.columns.flatMap(({ operatorSchema }) => operatorSchema ?? []));
    if (schemas.size === 0) return;
    await this.#transaction.query(
      `select set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''), $1::text), true)`,
      [[...schemas].map(identifier).join(', ')],
    );
  }
}
