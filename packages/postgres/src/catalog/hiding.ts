import { fold, unquote } from '../names.ts';

/** A table whose columns another one shows: all of them, or through a view only this one. */
export type Origin = readonly [schema: string, table: string, column: string | null];

/** Whether a column is hidden in a table, which is given with all its origins. */
export type Hiding = (lineage: readonly Origin[], column: string) => boolean;

/**
 * One entry of `hideColumns`. In doubt it hides more: letter case is ignored, a table without a
 * schema stands for that name in every schema, and a column alone for that name in every table.
 */
export function hiding(pattern: string): Hiding {
  const parts = fold(unquote(pattern.trim())).split('*');
  const escaped = parts.map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  const matcher = new RegExp(`^${escaped.join('.*')}$`, 's');
  const matches = (name: string) => matcher.test(fold(name));
  return (lineage, column) =>
    matches(column) ||
    lineage.some(
      ([schema, table, only]) =>
        (only ?? column) === column &&
        (matches(`${table}.${column}`) || matches(`${schema}.${table}.${column}`)),
    );
}
