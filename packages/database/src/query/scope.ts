import { invalid } from '../errors.ts';
import { notOffered, spellings } from './refusals.ts';
import type { Statement } from './statement.ts';

/** A name that a query may use, and the SQL that is written for it. */
export interface Column {
  readonly name: string;
  readonly sql: string;
  readonly weight: number;
  /** For a table's column: the table's id, a space, and its own name. */
  readonly origin?: string;
}

/** One thing in `from`. */
export interface Source {
  readonly name: string | undefined;
  /** Only for a table with no alias. */
  readonly schema?: string;
  readonly columns: readonly Column[];
  /** Writes its whole row, with the visible columns alone. */
  readonly row?: () => string;
}

/** What a part of `from` offers: `columns` are those of a star, and of a name with no table. */
export interface Namespace {
  readonly sources: readonly Source[];
  readonly columns: readonly Column[];
}

/** One query of a `with`. */
export interface CommonTable {
  readonly name: string;
  readonly sql: string;
  /** Unknown until it, or the first part of its union, has been written. */
  columns?: readonly Column[];
  weight: number;
}

interface Level extends Partial<Namespace> {
  readonly commonTables?: readonly CommonTable[];
  /** The select list, where its aliases may stand in an expression. */
  readonly results?: readonly Column[];
}

/** The names that can be seen at one place in a query. Only what is found here is ever written. */
export class Scope {
  readonly statement: Statement;
  readonly #level: Level;
  readonly #outer: Scope | undefined;

  constructor(statement: Statement, level: Level = {}, outer?: Scope) {
    this.statement = statement;
    this.#level = level;
    this.#outer = outer;
  }

  inner(level: Level): Scope {
    return new Scope(this.statement, level, this);
  }

  commonTable(name: string): CommonTable | undefined {
    return this.#levels()
      .flatMap(({ commonTables = [] }) => commonTables)
      .find((table) => this.statement.same(table.name, name));
  }

  /** The one column with a name, if there is one. */
  only(columns: readonly Column[] = [], name: string): Column | undefined {
    const [found, ...others] = columns.filter((column) => this.statement.same(column.name, name));
    if (others.some(({ sql }) => sql !== found?.sql))
      throw invalid(`The column ${name} is ambiguous. Put its table before it, or use aliases.`);
    return found;
  }

  /** A column, given its name and what stands before the dot. A hidden one is just not there. */
  column(qualifier: readonly string[], name: string): Column {
    if (qualifier.length > 0) {
      const { columns } = this.source(qualifier);
      const column = this.only(columns, name);
      if (column) return column;
      throw invalid(
        `${qualifier.join('.')} has no column ${name}. Its columns are: ${this.#spell(columns, name)}.`,
      );
    }

    const levels = this.#levels();
    for (const level of levels) {
      const results = level === this.#level ? level.results : [];
      const column = this.only(level.columns, name) ?? this.only(results, name);
      if (column) return column;
    }
    if (this.#findSource([name])) return this.row([name]);
    const all = levels.flatMap(({ columns = [] }) => columns);
    throw invalid(
      `There is no column ${name} here. The columns are: ${this.#spell(all, name)}. Text goes in single quotes.`,
    );
  }

  row(qualifier: readonly string[]): Column {
    const { name = '', columns, row } = this.source(qualifier);
    if (!row || this.statement.isSqlite)
      throw notOffered(`The whole row of ${qualifier.join('.') || '*'}`, 'Name its columns.');
    return { name, sql: row(), weight: this.statement.use(...columns) };
  }

  source(qualifier: readonly string[]): Source {
    const source = this.#findSource(qualifier);
    if (source) return source;
    const names = this.#levels()
      .flatMap(({ sources = [] }) => sources)
      .flatMap(({ name }) => (name === undefined ? [] : [[name]]));
    const typed = qualifier.join('.');
    throw invalid(
      `${typed} is no table or alias that can be seen here. These are: ${spellings(names, typed, this.statement.grammar)}.`,
    );
  }

  #findSource(qualifier: readonly string[]): Source | undefined {
    const [name, schema, database] = qualifier.toReversed();
    if (name === undefined || database !== undefined) return undefined;
    for (const { sources = [] } of this.#levels()) {
      const [found, other] = sources.filter(
        (source) =>
          this.statement.same(source.name, name) &&
          (schema === undefined || this.statement.same(source.schema, schema)),
      );
      if (other) throw invalid(`Two tables are called ${name}. Give each an alias of its own.`);
      if (found) return found;
    }
    return undefined;
  }

  /** From the innermost. */
  #levels(): Level[] {
    return [this.#level, ...(this.#outer ? this.#outer.#levels() : [])];
  }

  #spell(columns: readonly Column[], typed: string): string {
    const names = columns.map(({ name }) => [name]);
    return spellings(names, typed, this.statement.grammar);
  }
}
