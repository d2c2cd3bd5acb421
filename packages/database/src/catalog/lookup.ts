import { invalid, notFound } from '../errors.ts';
import { offer, pick } from '../names.ts';
import { type Column, qualifiedName, type Table } from './table.ts';

type Named = Pick<Table, 'name' | 'schema' | 'bareName'>;

/** The table that a name means, with or without its schema, and in any case if that leaves one. */
export function findTable<T extends Named>(all: readonly T[], name: string): T | undefined {
  return pick(
    all,
    name,
    ({ name }) => name,
    qualifiedName,
    ({ bareName }) => bareName,
  );
}

/** A table that is hidden gets the same error as one that does not exist. */
export function demandTable<T extends Named>(all: readonly T[], name: string): T {
  const table = findTable(all, name);
  if (table) return table;
  const names = all.map((table) => table.name);
  throw notFound(`Table "${name}" not found. The tables are: ${offer(names, name)}.`);
}

export function findColumn(table: Table, name: string): Column | undefined {
  return pick(table.columns, name, (column) => column.name);
}

export function demandColumn(table: Table, name: string, hint = ''): Column {
  const column = findColumn(table, name);
  if (column) return column;
  const names = table.columns.map((column) => column.name);
  throw invalid(
    `${table.name} has no column "${name}". Its columns are: ${offer(names, name)}.${hint}`,
  );
}
