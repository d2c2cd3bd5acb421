import type { Column, ForeignKey, RawTable, Table } from './table.ts';

/** Tables with just the given columns, and only those keys of which every part is among them. */
export function toTables<C extends Column>(
  shown: ReadonlyMap<RawTable<C>, readonly C[]>,
): Table<C>[] {
  const drafts = new Map(
    [...shown].map(([raw, columns]) => {
      const names = new Set(columns.map(({ name }) => name));
      const shows = (list: readonly string[]) => list.every((name) => names.has(name));
      const [foreignKeys, referencedBy]: [ForeignKey[], ForeignKey[]] = [[], []];
      return [raw.id, { raw, columns, shows, foreignKeys, referencedBy }];
    }),
  );
  for (const own of drafts.values()) {
    for (const { columns, table, tableColumns } of own.raw.foreignKeys) {
      const other = drafts.get(table);
      if (!own.shows(columns) || !other?.shows(tableColumns)) continue;
      own.foreignKeys.push({ columns, table: other.raw.name, tableColumns });
      other.referencedBy.push({
        columns: tableColumns,
        table: own.raw.name,
        tableColumns: columns,
      });
    }
  }

  return [...drafts.values()].map(({ raw, columns, shows, foreignKeys, referencedBy }) => {
    const { id, name, schema, bareName, kind, comment, estimatedRows, whyEmpty } = raw;
    const { primaryKey, rowId } = raw;
    const key = shows(primaryKey)
      ? primaryKey.flatMap((name) => columns.filter((column) => column.name === name))
      : [];
    // A row's id may be another name for a hidden key.
    const pagingKey = rowId && shows(primaryKey) ? [...key, rowId] : key;
    const uniqueKeys = raw.uniqueKeys.filter(shows);
    const keys = { key, pagingKey, uniqueKeys, foreignKeys, referencedBy };
    return { id, name, schema, bareName, kind, comment, estimatedRows, whyEmpty, columns, ...keys };
  });
}
