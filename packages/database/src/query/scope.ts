import type { Node, SelectStmt } from 'libpg-query';
import { invalid } from '../errors.ts';
import type { Column, Written } from './columns.ts';
import { notOffered, spellings } from './refusals.ts';
import type { Statement } from './statement.ts';
import type { Kind, NodeOf } from './tree.ts';

/** One thing in `from`. */
export interface Source {
  readonly name: string | undefined;
  /** Only for a table with no alias. */
  readonly schema?: string;
  readonly columns: readonly Column[];
  /** Writes its whole row, with the visible columns alone. */
  readonly row?: () => string;
  /** Before a right or full join, SQLite's `t.*` can give another table's value for a column of `using`. */
  readonly hasMergedStar?: boolean;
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

/** For each kind of expression that is offered, what writes it. Any other kind is refused. */
export type Writers = { readonly [K in Kind]?: (node: NodeOf<K>, scope: Scope) => string };

export interface Naming {
  /** A list of aliases for the first columns. */
  readonly names?: readonly Node[];
  /** Is told the columns before the second part of a union is written, which may read them. */
  readonly onColumns?: (columns: readonly Column[]) => void;
}

/** The two steps that recurse, which all the parts of a query reach through their scope. */
interface Writing {
  readonly writers: Writers;
  select(node: SelectStmt, scope: Scope, naming?: Naming): Written;
}

/** The names that can be seen at one place in a query. Only what is found here is ever written. */
export class Scope {
  readonly statement: Statement;
  readonly #writing: Writing;
  readonly #level: Level;
  readonly #outer: Scope | undefined;

  constructor(statement: Statement, writing: Writing, level: Level = {}, outer?: Scope) {
    this.statement = statement;
    this.#writing = writing;
    this.#level = level;
    this.#outer = outer;
  }

  inner(level: Level): Scope {
    return new Scope(this.statement, this.#writing, level, this);
  }

  /** Writes an expression so that it can stand anywhere: all that has an operator is in brackets. */
  expression(node: Node | undefined): string {
    const [kind = 'An empty expression', content] = Object.entries(node ?? {})[0] ?? [];
    const write = this.#writing.writers[kind as Kind];
    if (!write) throw notOffered(kind);
    this.statement.weigh(1);
    return write(content as never, this);
  }

  expressions(nodes: readonly Node[] = []): string {
    return nodes.map((node) => this.expression(node)).join(', ');
  }

  subquery(node: Node | undefined, naming?: Naming): Written {
    if (!node || !('SelectStmt' in node)) throw notOffered('Anything but select');
    return this.#writing.select(node.SelectStmt, this, naming);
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
