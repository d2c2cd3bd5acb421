import type { Table } from '../catalog/table.ts';
import { invalid } from '../errors.ts';
import { type Column, uniqueName } from './columns.ts';
import type { Grammar } from './grammar.ts';
import { spellings } from './refusals.ts';
import type { Text } from './text.ts';

/** What a query may read. */
export interface Readable {
  readonly tables: readonly Table[];
  /** SQL that must follow a table's alias. */
  readonly hint?: ((table: Table) => string | undefined) | undefined;
}

/** A planner copies an expression to each place that names it, so a short query can grow hugely. */
const MAX_WEIGHT = 200_000;
/** Names are looked up on the thread that serves every client. */
const MAX_COMPARISONS = 2_000_000;

export function tooComplex(): Error {
  return invalid('The query is too complex. Ask for it in parts.');
}

/** What the whole of one query has in common, while it is written. */
export class Statement {
  readonly grammar: Grammar;
  readonly text: Text;
  /** What is called by name, for the dialect to look for overloads. */
  readonly uses = {
    functions: new Set<string>(),
    operators: new Set<string>(),
    types: new Set<string>(),
    tables: new Set<Table>(),
    columns: new Set<string>(),
  };
  /** The number of nodes so far, with each name counted as all that it stands for. */
  weight = 0;
  readonly readable: Readable;
  readonly #aliases = new Set<string>();
  readonly #keys = new Map<string, string>();
  #comparisons = 0;

  constructor(grammar: Grammar, text: Text, readable: Readable) {
    this.grammar = grammar;
    this.text = text;
    this.readable = readable;
  }

  get isSqlite(): boolean {
    return this.grammar.name === 'SQLite';
  }

  same(one: string | undefined, other: string): boolean {
    if (++this.#comparisons > MAX_COMPARISONS) throw tooComplex();
    return one !== undefined && this.#key(one) === this.#key(other);
  }

  weigh(weight: number): void {
    this.weight += weight;
    if (this.weight > MAX_WEIGHT) throw tooComplex();
  }

  /** Counts columns as written, and gives their weight. */
  use(...columns: readonly Column[]): number {
    for (const { origin } of columns) if (origin) this.uses.columns.add(origin);
    const total = columns.reduce((sum, { weight }) => sum + weight, 0);
    this.weigh(columns.reduce((sum, { sql }) => sum + (sql.length >> 5), total));
    return total;
  }

  /** A name that nothing else in the statement has, so that no scope can capture it. */
  alias(wanted: string): string {
    return uniqueName(wanted, this.#aliases, this.grammar);
  }

  /** A table that is hidden gets the same error as one that does not exist. */
  table(schema: string | undefined, name: string): Table {
    const table = this.readable.tables.find(
      (table) =>
        this.same(table.bareName, name) &&
        (schema === undefined ? table.name === table.bareName : this.same(table.schema, schema)),
    );
    if (table) {
      this.uses.tables.add(table);
      return table;
    }
    const names = this.readable.tables.map((table) =>
      table.name === table.bareName ? [table.name] : [table.schema, table.bareName],
    );
    const typed = schema === undefined ? name : `${schema}.${name}`;
    throw invalid(
      `There is no table ${typed}. The tables are: ${spellings(names, name, this.grammar)}.`,
    );
  }

  #key(name: string): string {
    let key = this.#keys.get(name);
    if (key === undefined) {
      key = this.grammar.key(name);
      this.#keys.set(name, key);
    }
    return key;
  }
}
