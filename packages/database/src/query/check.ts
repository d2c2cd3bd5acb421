import type { Table } from '../catalog/table.ts';
import type { Grammar } from './grammar.ts';
import { parse } from './parse.ts';
import { POSTGRES, POSTGRES_WRITERS } from './postgres.ts';
import { Scope } from './scope.ts';
import { select } from './select.ts';
import { SQLITE, SQLITE_WRITERS } from './sqlite.ts';
import { demandSameSetOrder } from './sqlite-binding.ts';
import { type Readable, Statement } from './statement.ts';

/** A query that is safe to run, once the database is known to overload nothing that it uses. */
export interface CheckedQuery {
  /** Written afresh from the tree. The caller's text is in it only as quoted names and constants. */
  readonly sql: string;
  /** The names of its results. */
  readonly columns: readonly string[];
  /** The functions, operators and types that it calls by name, and the tables that it reads. */
  readonly uses: {
    readonly functions: ReadonlySet<string>;
    readonly operators: ReadonlySet<string>;
    readonly types: ReadonlySet<string>;
    readonly tables: ReadonlySet<Table>;
    /** Each as its table's id, a space, and its name. */
    readonly columns: ReadonlySet<string>;
  };
}

/** One `select`, of which only the names are still in doubt. */
export interface ParsedQuery {
  /** The names in its `from` clauses that `with` does not define. */
  readonly tableNames: readonly string[];
  /** Resolves every name against what a caller may see. */
  check(readable: Readable): CheckedQuery;
}

/** Both steps throw errors that say what to write instead. */
export async function parseQuery(sql: string, dialect: Grammar['name']): Promise<ParsedQuery> {
  const [grammar, writers] =
    dialect === 'SQLite' ? [SQLITE, SQLITE_WRITERS] : [POSTGRES, POSTGRES_WRITERS];
  const { tree, text, tableNames } = await parse(sql, grammar);
  if (grammar === SQLITE) demandSameSetOrder(text);
  return {
    tableNames,
    check(readable) {
      const statement = new Statement(grammar, text, readable);
      const { sql, columns } = select(tree, new Scope(statement, { writers, select }));
      return { sql, columns: columns.map(({ name }) => name), uses: statement.uses };
    },
  };
}
