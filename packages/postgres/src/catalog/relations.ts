import { type RawTable, unquote } from '@mcp-resources/database';
import type { Query } from '../database/driver.ts';
import { RELATIONS } from './catalog-sql.ts';
import { type Column, readTypes, type TypeFacts } from './types.ts';

/** A table or view with all that the catalogue says of it, to the current role. */
export interface Relation extends RawTable<Column> {
  /** Changes with anything here that a read of its rows goes by. */
  readonly fingerprint: string;
  /** The entries of `tables` that choose it. */
  readonly chosenBy: readonly string[];
  /** Row-level security: it is off, the role bypasses it, policies bind the role, or none lets it in. */
  readonly security: 'off' | 'bypassed' | 'binds' | 'closed';
  /** Whether it is a view that reads with its caller's rights. */
  readonly isInvoker: boolean;
}

export interface Selection {
  readonly tables: readonly string[] | undefined;
  /** Serve also what the current role may not read. */
  readonly ignorePrivileges?: boolean;
  /** Give also every other relation but the system's. */
  readonly withAll?: boolean;
}

/** A row of `RELATIONS`. It gives columns by their numbers. */
interface Found extends Omit<Relation, 'kind' | 'columns' | 'reads'> {
  readonly kind: string;
  readonly isVisible: boolean;
  readonly columns: readonly FoundColumn[];
  readonly constraints: readonly [type: string, own: number[], other: string, others: number[]][];
  readonly reads: readonly [table: string, columns: number[]][];
  readonly readsWholeRows: boolean;
}

type FoundColumn = readonly [
  number: number,
  name: string,
  typeOid: string,
  type: string,
  isNullable: boolean,
  comment: string | null,
  isReadable: boolean,
  expression: string | null,
];

const KINDS: Record<string, Relation['kind']> = {
  p: 'partitioned table',
  v: 'view',
  m: 'materialised view',
  f: 'foreign table',
};

/** One look at the catalogue. It takes two statements, however many tables there are. */
export async function readRelations(query: Query, selection: Selection): Promise<Relation[]> {
  const { tables, ignorePrivileges = false, withAll = false } = selection;
  const entries = tables ? JSON.stringify(tables.map(unquote)) : null;
  const rows = await query(RELATIONS, [entries, `${ignorePrivileges}`, `${withAll}`]);
  const all = rows.map(([json]): Found => JSON.parse(String(json)));
  const byId = new Map(all.map((found) => [found.id, found]));
  const typeOids = new Set(all.flatMap(({ columns }) => columns.map(([, , oid]) => oid)));
  const types = await readTypes(query, typeOids);
  return all.map((found) => toRelation(found, byId, types));
}

function toRelation(
  found: Found,
  byId: ReadonlyMap<string, Found>,
  types: ReadonlyMap<string | null | undefined, TypeFacts>,
): Relation {
  const { isVisible, constraints, readsWholeRows, ...relation } = found;
  const { id, schema, bareName } = found;
  const columnsOf = (table: string) => byId.get(table)?.columns ?? [];
  const names = (table: string, numbers: readonly number[]) =>
    numbers.flatMap((wanted) => columnsOf(table).find(([number]) => number === wanted)?.[1] ?? []);
  const ofType = (wanted: string) => constraints.filter(([type]) => type === wanted);

  const columns = found.columns.flatMap(
    ([number, name, oid, type, isNullable, comment, , tree]) => {
      const inputs = tree ? [...tree.matchAll(/:varattno (\d+) /g)].map(([, n]) => Number(n)) : [];
      const own = { id: `${id}.${number}`, name, type, isNullable, comment };
      // A type is missing if it was dropped just now, with the column.
      const facts = types.get(oid);
      return facts ? { ...facts, ...own, computedFrom: names(id, inputs) } : [];
    },
  );
  return {
    ...relation,
    name: isVisible && !bareName.includes('.') ? bareName : `${schema}.${bareName}`,
    kind: KINDS[found.kind] ?? 'table',
    columns,
    unreadable: found.columns.flatMap(([, name, , , , , isReadable]) => (isReadable ? [] : name)),
    primaryKey: ofType('p').flatMap(([, own]) => names(id, own)),
    uniqueKeys: ofType('u').map(([, own]) => names(id, own)),
    foreignKeys: ofType('f').map(([, own, table, others]) => ({
      columns: names(id, own),
      table,
      tableColumns: names(table, others),
    })),
    reads: found.reads.map(([table, numbers]) => ({
      table,
      columns: readsWholeRows ? columnsOf(table).map(([, name]) => name) : names(table, numbers),
    })),
  };
}

/** A relation, and then all that it reads, inherits from or holds rows of, however indirectly. */
export function withAllBehind(start: Relation, byId: ReadonlyMap<string, Relation>): Relation[] {
  const found = new Set([start]);
  for (const { parents, reads, columns } of found) {
    const rowTypes = columns.flatMap(({ rowType }) => rowType ?? []);
    for (const id of [...parents, ...rowTypes, ...reads.map(({ table }) => table)]) {
      const relation = byId.get(id);
      if (relation) found.add(relation);
    }
  }
  return [...found];
}
