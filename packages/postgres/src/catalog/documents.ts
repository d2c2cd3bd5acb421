import type { ForeignKey, Relation, Table } from './table.ts';

export function tableUri(root: string, { name }: Relation): string {
  return `${root}/${encodeURIComponent(name)}`;
}

/** JSON with each item on a line of its own: as short as it can be while a search finds lines. */
export function jsonLines(items: readonly string[]): string {
  return items.length === 0 ? '[]' : `[\n${items.join(',\n')}\n]`;
}

const brief = (value: unknown) => JSON.stringify(value, (_, member) => member ?? undefined);

/** The line of a table's document, from 1, that has its column of this index. */
export function lineOfColumn(index: number): number {
  return index + 3;
}

export function tablesDocument(root: string, all: readonly Relation[]): string {
  const lines = all.map((relation) => {
    const { name, kind, comment, estimatedRows } = relation;
    return brief({ name, kind, comment, estimatedRows, uri: tableUri(root, relation) });
  });
  return jsonLines(lines);
}

/** `all` are the tables that the caller sees. A foreign key is shown only if both its ends are. */
export function tableDocument(root: string, table: Table, all: readonly Relation[]): string {
  const links = (keys: readonly ForeignKey[]) =>
    keys.flatMap(({ columns, other, otherColumns }) => {
      const target = all.find(({ oid }) => oid === other);
      const isShown = target && otherColumns.every((name) => target.shown.includes(name));
      return isShown ? [brief({ columns, table: target.name, tableColumns: otherColumns })] : [];
    });
  const columns = table.columns.map(({ name, type, isNullable, comment, enumValues }) =>
    brief({ name, type, nullable: isNullable, comment, enum: enumValues }),
  );
  const lists = {
    columns,
    uniqueKeys: table.uniqueKeys.map(brief),
    foreignKeys: links(table.references),
    referencedBy: links(table.referencedBy),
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
