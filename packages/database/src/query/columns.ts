import type { Node } from 'libpg-query';
import { invalid } from '../errors.ts';
import { identifier } from '../names.ts';
import type { Grammar } from './grammar.ts';
import { nameParts } from './tree.ts';

/** So that a name with a suffix stays within PostgreSQL's 63 bytes, and is never cut. */
const STEM = /^.{0,14}/su;

/** A name that a query may use, and the SQL that is written for it. */
export interface Column {
  readonly name: string;
  readonly sql: string;
  readonly weight: number;
  /** For a table's column: the table's id, a space, and its own name. */
  readonly origin?: string;
  /** For a table's column: its type, with one name for those that compute alike. */
  readonly family?: string | undefined;
}

/** A query as it is written. The `sql` of each column is the name that the query gives it. */
export interface Written {
  readonly sql: string;
  readonly columns: readonly Column[];
}

/** The family of a column that takes its values from both, if that is known. */
export function commonFamily(one: Column, other: Column | undefined): string | undefined {
  return one.family === other?.family ? one.family : undefined;
}

/** `wanted`, or a name like it that is not yet taken. It is then taken. */
export function uniqueName(wanted: string, taken: Set<string>, { key }: Grammar): string {
  let name = wanted;
  for (let count = taken.size; taken.has(key(name)); count++)
    name = `${STEM.exec(wanted)}_${count}`;
  taken.add(key(name));
  return name;
}

/** The first columns under the names of an alias list. */
export function renamed(columns: readonly Column[], list: readonly Node[] = []): Column[] {
  const names = nameParts(list);
  if (names.length > columns.length)
    throw invalid(`The alias list has ${names.length} names for ${columns.length} columns.`);
  return columns.map((column, index) => ({ ...column, name: names[index] ?? column.name }));
}

/** Writes a select list, in which no two columns have one name. */
export function selectList(results: readonly Column[], grammar: Grammar): Written {
  const taken = new Set<string>();
  const columns = results.map((result) => ({
    ...result,
    sql: identifier(uniqueName(result.name, taken, grammar)),
  }));
  const list = results.map(({ sql }, index) => `${sql} as ${columns[index]?.sql}`);
  return { sql: list.join(', '), columns };
}
