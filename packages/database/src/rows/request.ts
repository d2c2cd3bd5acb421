import { demandColumn, findColumn } from '../catalog/lookup.ts';
import type { Column, Table } from '../catalog/table.ts';
import { invalid } from '../errors.ts';
import type { Parameter } from './address.ts';
import { type Filter, hasOperator, parseFilter } from './filters.ts';
import { splitList } from './list-syntax.ts';
import { type Term, totalOrder } from './order.ts';

/** What the query of a page's URI asks for. */
export interface PageRequest {
  readonly columns: readonly Column[];
  /** Whether `select` names each of them, as `*` does not. */
  readonly namesColumns: boolean;
  readonly filters: readonly Filter[];
  readonly terms: readonly Term[];
  readonly limit: number;
  readonly after: string | undefined;
  /** The parameters that the next page has too. */
  readonly kept: readonly string[];
}

const DEFAULT_LIMIT = 50;
const MOST_FILTERS = 100;
const OPTIONS = ['select', 'order', 'limit', 'after'];
const HINT =
  ' Filter as in column=gt.5, and in a value write & as %26. There is no or: use in.(a,b), or read twice. The other parameters are select, order and limit, and the next page is at the URI in next.';

export function toRequest(table: Table, parameters: readonly Parameter[]): PageRequest {
  const options = new Map<string, string>();
  const filters: Filter[] = [];
  const kept: string[] = [];
  for (const { name, value, raw } of parameters) {
    const isOption = OPTIONS.includes(name) && !isFilterOn(table, name, value);
    if (isOption && options.has(name)) throw invalid(`${name} is given twice.`);
    if (isOption) options.set(name, value);
    else filters.push(parseFilter(demandColumn(table, name, HINT), value));
    if (!isOption || name !== 'after') kept.push(raw);
  }

  if (filters.length > MOST_FILTERS) throw invalid(`A page takes at most ${MOST_FILTERS} filters.`);
  const limit = options.get('limit') || `${DEFAULT_LIMIT}`;
  if (!/^0*[1-9]\d*$/.test(limit))
    throw invalid(`limit must be a whole number from 1, not "${limit}".`);
  return {
    columns: selectedColumns(table, options.get('select')),
    namesColumns: !splitList(options.get('select') || '*').includes('*'),
    filters,
    terms: totalOrder(table, options.get('order')),
    limit: Number(limit),
    after: options.get('after') || undefined,
    kept,
  };
}

/** A column with the name of an option is filtered by writing out the operator: `order=eq.5`. */
function isFilterOn(table: Table, name: string, value: string): boolean {
  return hasOperator(value) && findColumn(table, name) !== undefined;
}

export function selectedColumns(table: Table, select: string | undefined): readonly Column[] {
  if (!select) return table.columns;
  const hint = ' select takes only names of columns: there are no joins or totals.';
  const columns = splitList(select).flatMap((name) =>
    name === '*' ? table.columns : demandColumn(table, name, hint),
  );
  return [...new Set(columns)];
}
