import type { Column, Table } from './table.ts';

export function tableUri(root: string, { name }: Table): string {
  return `${root}/${encodeURIComponent(name)}`;
}

/** JSON with each item on a line of its own: as short as it can be while a search finds lines. */
export function jsonLines(items: readonly string[]): string {
  return items.length === 0 ? '[]' : `[\n${items.join(',\n')}\n]`;
}

const withoutNulls = (_: string, member: unknown) => member ?? undefined;
const brief = (value: unknown) => JSON.stringify(value, withoutNulls);

/** A line for each table. Columns are given for as long as the whole stays within `maxBytes`. */
export function tablesDocument(root: string, all: readonly Table[], maxBytes: number): string {
  const byName = new Map(all.map((table) => [table.name, table]));
  const line = (table: Table, columns: string) => {
    const { name, kind, comment, estimatedRows } = table;
    return brief({ name, kind, comment, estimatedRows, columns, uri: tableUri(root, table) });
  };
  const short = all.map((table) => ({ table, text: line(table, 'left out: read the uri') }));
  let room = maxBytes - Buffer.byteLength(jsonLines(short.map(({ text }) => text)));
  const lines = short.map(({ table, text }) => {
    if (room < 0) return text;
    const full = line(table, table.columns.map((one) => outline(table, one, byName)).join(', '));
    room -= Buffer.byteLength(full) - Buffer.byteLength(text);
    return room < 0 ? text : full;
  });
  return jsonLines(lines);
}

/** SQL's own short names for its longest. */
const SHORT_TYPES: Record<string, string> = {
  integer: 'int',
  'character varying': 'varchar',
  character: 'char',
  'double precision': 'float8',
  'timestamp without time zone': 'timestamp',
  'timestamp with time zone': 'timestamptz',
  'time without time zone': 'time',
};

/** Such as `id int pk`, or `artist_id int>artist` for one that refers to the key of `artist`. */
function outline(table: Table, column: Column, all: ReadonlyMap<string, Table>): string {
  const type = column.type.replace(/\s*\([\d, ]+\)/, '');
  const references = table.foreignKeys.flatMap(({ columns, table: other, tableColumns }) => {
    const target = tableColumns[columns.indexOf(column.name)];
    if (target === undefined) return [];
    const key = all.get(other)?.key ?? [];
    return key.length === 1 && key[0]?.name === target ? `>${other}` : `>${other}.${target}`;
  });
  const name = /^[\p{L}\d_]+$/u.test(column.name) ? column.name : `"${column.name}"`;
  const words = [name, SHORT_TYPES[type.toLowerCase()] ?? type, table.key.includes(column) && 'pk'];
  return words.filter(Boolean).join(' ') + references.join('');
}

/** The line of a table's document, from 1, that has its column of this index. */
export function lineOfColumn(index: number): number {
  return index + 3;
}

export function tableDocument(root: string, table: Table): string {
  const columns = table.columns.map(({ name, type, isNullable, comment, enumValues }) =>
    brief({ name, type, nullable: isNullable, comment, enum: enumValues }),
  );
  const lists = {
    columns,
    uniqueKeys: table.uniqueKeys.map(brief),
    foreignKeys: table.foreignKeys.map(brief),
    referencedBy: table.referencedBy.map(brief),
  };

  const { name, kind, comment, estimatedRows } = table;
  const primaryKey = table.key.map((column) => column.name);
  const rows = `${tableUri(root, table)}/rows`;
  const members = [
    brief({ name, kind, comment, estimatedRows, primaryKey }).slice(1, -1),
    ...Object.entries(lists)
      .filter(([, items]) => items.length > 0)
      .map(([member, items]) => `"${member}":${jsonLines(items)}`),
    `"rows":${brief(rows)}`,
  ];
  return `{${members.join(',\n')}}`;
}
