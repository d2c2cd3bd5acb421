import { TextDecoder } from 'node:util';
import type { ForeignKey, RawTable, Column as SharedColumn } from '@mcp-resources/database';
import type { QuickConnection } from './connection.ts';
import { fold, generatedFrom, mentionsIn } from './definitions.ts';
import { Code, codeOf } from './errors.ts';

export interface Column extends SharedColumn {
  /** What SQLite converts a value to before it compares it. `blob` and `none` convert nothing. */
  readonly affinity: 'integer' | 'text' | 'blob' | 'none' | 'numeric';
}

export interface SqliteTable extends RawTable<Column> {
  readonly rootPage: number;
  /** The names that each index mentions, folded. */
  readonly indexes: readonly ReadonlySet<string>[];
}

interface Entry {
  readonly name: string;
  readonly type: 'table' | 'view' | 'virtual' | 'shadow';
  readonly hasRowId: number;
  readonly rootPage: number;
  readonly sql: string;
}

interface Details {
  readonly columns: { name: string; type: string; notNull: number; key: number; hidden: number }[];
  readonly indexes: {
    isUnique: number;
    origin: string;
    columns: (string | null)[];
    name: string;
  }[];
  readonly links: { id: number; table: string; from: string; to: string | null }[];
}

const ENTRIES = `
select json_group_array(json_object(
  'name', l.name, 'type', l.type, 'hasRowId', not l.wr, 'rootPage', s.rootpage, 'sql', s.sql) order by l.name)
from sqlite_schema s join (select * from pragma_table_list where schema = 'main' limit -1 offset 0) l on l.name = s.name
where s.type in ('table', 'view') and s.name not like 'sqlite\\_%' escape '\\'`;

const DETAILS = `
select json_object(
  'columns', (select json_group_array(json_object(
    'name', name, 'type', type, 'notNull', "notnull", 'key', pk, 'hidden', hidden)) from pragma_table_xinfo(?1)),
  'indexes', (select json_group_array(json_object('isUnique', i."unique" and not i.partial, 'origin', i.origin,
    'columns', (select json_group_array(name) from pragma_index_info(i.name)), 'name', i.name)) from pragma_index_list(?1) i),
  'links', (select json_group_array(json_object('id', id, 'table', "table", 'from', "from", 'to', "to"))
    from pragma_foreign_key_list(?1)))`;

const INDEX_SQL = `select json_group_object(name, sql) from sqlite_schema where type = 'index'`;

/** Names by which a view can read any table's pages or statistics. */
const READS_ANYTHING = /^(sqlite_(dbpage|stat\d|stmt)|dbstat)$/;
const ROW_IDS = ['rowid', '_rowid_', 'oid'];

/** Changes whenever the schema does, also between two files whose counters happen to agree. */
export function schemaText(connection: QuickConnection): string {
  const sql = `select hex(group_concat(rootpage || ' ' || sql, ';')) from sqlite_schema`;
  return String(connection.first(sql)?.[0]);
}

/** Decodes the bytes of the database's text. */
export function decoderOf(connection: QuickConnection): TextDecoder {
  return new TextDecoder(String(connection.first('pragma encoding')?.[0]), { ignoreBOM: true });
}

/** Every table and view that can be read. Columns have no ids yet, and all count as served. */
export function readSchema(connection: QuickConnection): SqliteTable[] {
  const decoder = decoderOf(connection);
  const json = <T>(sql: string, ...values: string[]): T => {
    const [bytes] = connection.first(`select cast((${sql}) as blob)`, values) ?? [];
    return JSON.parse(decoder.decode(bytes as Uint8Array));
  };
  const indexSql = json<Record<string, string | null>>(INDEX_SQL);
  const described = json<Entry[]>(ENTRIES).flatMap((entry) => {
    try {
      return { entry, details: json<Details>(DETAILS, entry.name) };
    } catch (error) {
      // A view of a table that has gone, or a virtual table whose module is not here.
      if (codeOf(error) === Code.error) return [];
      throw error;
    }
  });

  const tables = described.map(({ entry, details }) => toTable(entry, details, indexSql));
  const byId = new Map(tables.map((table) => [table.id, table]));
  const types = new Map(described.map(({ entry }) => [fold(entry.name), entry.type]));
  return described.map(({ entry, details }, index) => ({
    ...(tables[index] as SqliteTable),
    foreignKeys: foreignKeys(details, byId),
    reads: entry.type === 'view' || entry.type === 'virtual' ? readsOf(entry, byId, types) : [],
  }));
}

function toTable(entry: Entry, details: Details, indexSql: Record<string, string | null>) {
  const { name, type, sql, rootPage } = entry;
  const primaryKey = details.columns
    .filter(({ key }) => key > 0)
    .sort((a, b) => a.key - b.key)
    .map(({ name }) => name);
  const hasRowId = Boolean(entry.hasRowId) && type !== 'view';
  // Any other primary key has an index of its own.
  const isKeyRowId =
    hasRowId && primaryKey.length === 1 && !details.indexes.some(({ origin }) => origin === 'pk');
  const inputs = details.columns.some(({ hidden }) => hidden > 1) ? generatedFrom(sql) : [];
  const names = details.columns.map(({ name }) => name);

  // 1 marks the arguments of a virtual table, and 2 and 3 a generated column.
  const columns = details.columns.flatMap((column, index): Column[] => {
    if (column.hidden === 1) return [];
    const isRowId = isKeyRowId && column.key > 0;
    return [
      {
        ...toColumn(column.name, column.type, isRowId),
        isNullable: !isRowId && !column.notNull,
        computedFrom: names.filter(
          (name) => name !== column.name && inputs[index]?.has(fold(name)),
        ),
      },
    ];
  });
  // Such a key may hold nulls, so it does not always tell rows apart.
  const isKeyEnough =
    primaryKey.length > 0 &&
    columns.every(({ name, isNullable }) => !isNullable || !primaryKey.includes(name));
  const rowId = ROW_IDS.find((id) => !names.some((name) => fold(name) === id));

  const table: SqliteTable = {
    id: fold(name),
    name,
    schema: 'main',
    bareName: name,
    kind: type === 'view' ? 'view' : 'table',
    comment: null,
    estimatedRows: null,
    isServed: type !== 'shadow',
    columns,
    primaryKey,
    rowId: hasRowId && !isKeyEnough && rowId ? toColumn(rowId, 'INTEGER', true) : undefined,
    uniqueKeys: details.indexes
      .filter(
        ({ isUnique, origin, columns }) => isUnique && origin !== 'pk' && !columns.includes(null),
      )
      .map(({ columns }) => columns as string[]),
    foreignKeys: [],
    unreadable: [],
    parents: [],
    reads: [],
    unknownRead: null,
    rootPage,
    indexes: details.indexes.map(({ name, columns }) => {
      const mentioned = mentionsIn(indexSql[name] ?? '').names;
      return new Set([...mentioned, ...columns.map((column) => fold(column ?? ''))]);
    }),
  };
  return table;
}

/** By SQLite's rules for affinity. Any column but the row's id can hold a value of any type. */
function toColumn(name: string, type: string, isRowId: boolean): Column {
  const first = <T>(rules: [RegExp, T][]) => rules.find(([pattern]) => pattern.test(type))?.[1];
  const affinity = first<Column['affinity']>([
    [/int/i, 'integer'],
    [/char|clob|text/i, 'text'],
    [/blob/i, 'blob'],
    [/^(any)?$/i, 'none'],
  ]);
  const kind = first<Column['kind']>([
    [/bool/i, 'boolean'],
    [/int/i, 'integer'],
    [/char|clob|text|string/i, 'text'],
    [/date|time/i, 'time'],
    [/real|floa|doub|num|dec/i, 'number'],
  ]);
  return {
    id: '',
    name,
    type: type.toLowerCase() || 'any',
    affinity: affinity ?? 'numeric',
    kind: kind ?? 'other',
    isNullable: false,
    canBeLong: !isRowId,
    isOrdered: true,
    comment: null,
    enumValues: null,
    computedFrom: [],
  };
}

function foreignKeys({ links }: Details, tables: ReadonlyMap<string, RawTable>): ForeignKey[] {
  const keys = [...new Set(links.map(({ id }) => id))].reverse();
  return keys.flatMap((key) => {
    const parts = links.filter(({ id }) => id === key);
    const other = tables.get(fold(parts[0]?.table ?? ''));
    // A reference that names no columns is to the primary key.
    const tableColumns = parts.flatMap(({ to }, index) => {
      const wanted = fold(to ?? other?.primaryKey[index] ?? '');
      return other?.columns.find(({ name }) => fold(name) === wanted)?.name ?? [];
    });
    if (!other || tableColumns.length < parts.length) return [];
    return { columns: parts.map(({ from }) => from), table: other.id, tableColumns };
  });
}

/** What a view, or a virtual table such as a text index, may read. */
function readsOf(
  { name: own, type, sql }: Entry,
  tables: ReadonlyMap<string, RawTable>,
  types: ReadonlyMap<string, Entry['type']>,
): RawTable['reads'] {
  const { names, readsUnnamed } = mentionsIn(sql);
  const readsAnything = [...names].some(
    (name) => READS_ANYTHING.test(name) || types.get(name) === 'shadow',
  );
  const namesRowId = ROW_IDS.some((id) => names.has(id)) || type === 'virtual';
  const ids = readsAnything ? [...tables.keys()] : [...names];
  return ids.flatMap((id) => {
    const table = tables.get(id);
    if (!table || id === fold(own)) return [];
    // A search of a virtual table looks in columns that it does not name.
    const isWhole = readsAnything || readsUnnamed || types.get(id) === 'virtual';
    const columns = table.columns
      .map(({ name }) => name)
      .filter(
        (name) =>
          isWhole || names.has(fold(name)) || (namesRowId && table.primaryKey.includes(name)),
      );
    return { table: id, columns };
  });
}
