import { identifier } from '../names.ts';
import type { Column, Written } from './columns.ts';
import type { Namespace, Scope, Source } from './scope.ts';

export interface Item extends Namespace {
  write(): string;
}

export function qualified(alias: string, columns: readonly Column[]): Column[] {
  return columns.map((column) => ({ ...column, sql: `${alias}.${column.sql}` }));
}

/** Alone, `t.*` would be spread into columns, and `t` could mean a column. */
export function wholeRow(alias: string): string {
  return `coalesce(${alias}.*)`;
}

export function single(source: Source, write: () => string): Item {
  return { sources: [source], columns: source.columns, write };
}

/** A query in brackets, under an alias. */
export function bracketed(
  query: Written,
  name: string | undefined,
  scope: Scope,
  prefix = '',
): Item {
  const alias = identifier(scope.statement.alias(name ?? 'subquery'));
  const source = { name, columns: qualified(alias, query.columns), row: () => wholeRow(alias) };
  return single(source, () => `${prefix}(${query.sql}) as ${alias}`);
}
