import {
  findTable,
  offer,
  type Results,
  type Secrecy,
  type Settings,
  type Syntax,
  type Table,
  unquote,
} from '@mcp-resources/database';
import type { QuickConnection } from './connection.ts';
import { fold } from './definitions.ts';
import { type Column, decoderOf, readSchema, type SqliteTable } from './schema.ts';
import { sqliteSyntax } from './syntax.ts';
import { selectValue, toValue } from './values.ts';

/** What is served of one state of the schema. */
export interface Snapshot {
  readonly tables: readonly Table<Column>[];
  readonly byName: ReadonlyMap<string, Table<Column>>;
  readonly syntax: Syntax<Column>;
  readonly results: Results;
}

/** Follows a file's schema from one state to the next. */
export class Catalog {
  readonly #settings: Settings;
  readonly #secrecy: Secrecy;
  #last: { schema: string; all: readonly SqliteTable[]; snapshot: Snapshot } | undefined;
  #ids = 0;

  constructor(settings: Settings, secrecy: Secrecy) {
    this.#settings = settings;
    this.#secrecy = secrecy;
  }

  /** The first time, it throws for an option that names what is not there. */
  read(connection: QuickConnection, schemaText: string): Snapshot {
    const decoder = decoderOf(connection);
    const schema = `${decoder.encoding} ${schemaText}`;
    if (this.#last?.schema === schema) return this.#last.snapshot;

    const all = this.#chosen(this.#identified(readSchema(connection)));
    if (!this.#last) this.#check(all);
    const tables = this.#secrecy.apply(all);
    const unindexed = withSecretIndexes(all, tables);
    const snapshot: Snapshot = {
      tables,
      byName: new Map(tables.map((table) => [table.name, table])),
      syntax: sqliteSyntax(decoder),
      results: {
        select: (sql, maxBytes) => selectValue(sql, maxBytes, decoder),
        toValue: (cell) => toValue(cell, decoder),
        hint: ({ id }) => (unindexed.has(id) ? 'not indexed' : undefined),
      },
    };
    this.#last = { schema, all, snapshot };
    return snapshot;
  }

  #check(all: readonly SqliteTable[]): void {
    const names = all.map(({ name }) => name);
    for (const option of ['tables', 'trustViews'] as const) {
      const absent = this.#settings[option]?.find((name) => !isAll(name) && !findTable(all, name));
      if (absent !== undefined)
        throw new Error(
          `${option} names ${absent}, which does not exist. There are: ${offer(names, absent)}`,
        );
    }
    this.#secrecy.check(all);
  }

  #chosen(all: readonly SqliteTable[]): readonly SqliteTable[] {
    const { tables } = this.#settings;
    if (!tables || tables.some(isAll)) return all;
    const chosen = new Set(tables.map((name) => findTable(all, name)));
    return all.map((table) => ({ ...table, isServed: table.isServed && chosen.has(table) }));
  }

  /** SQLite has no ids for columns. One that stands where a name has gone is taken as renamed. */
  #identified(all: readonly SqliteTable[]): SqliteTable[] {
    const ids = new Set(all.map(({ id }) => id));
    const earlier = new Map(this.#last?.all.map((table) => [table.id, table]));
    const gone = [...earlier.values()].filter(({ id, rootPage }) => !ids.has(id) && rootPage > 0);
    return all.map((table) => {
      const { columns: before = [] } =
        earlier.get(table.id) ?? gone.find(({ rootPage }) => rootPage === table.rootPage) ?? {};
      const names = new Set(table.columns.map(({ name }) => name));
      const columns = table.columns.map((column, index) => {
        const there = before[index];
        const old =
          before.find(({ name }) => name === column.name) ??
          (there && !names.has(there.name) ? there : undefined);
        return { ...column, id: old?.id ?? `${this.#ids++}` };
      });
      return { ...table, columns };
    });
  }
}

function isAll(entry: string): boolean {
  return /^(main\.)?\*$/i.test(unquote(entry));
}

/** The tables that have an index on a hidden column, through which rows would come in its order. */
function withSecretIndexes(all: readonly SqliteTable[], shown: readonly Table[]): Set<string> {
  const visible = new Map(shown.map(({ id, columns }) => [id, columns.map(({ name }) => name)]));
  const found = all.filter(({ id, columns, indexes }) =>
    columns.some(
      ({ name }) =>
        !visible.get(id)?.includes(name) && indexes.some((names) => names.has(fold(name))),
    ),
  );
  return new Set(found.map(({ id }) => id));
}
