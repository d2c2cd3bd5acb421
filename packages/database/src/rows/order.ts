import { demandColumn, findColumn } from '../catalog/lookup.ts';
import type { Column, Table } from '../catalog/table.ts';
import { invalid } from '../errors.ts';
import { ORDER_ITEM, splitList } from './list-syntax.ts';
import { reference, type Statement } from './statement.ts';

export interface Term {
  readonly column: Column;
  readonly isDescending: boolean;
  readonly hasNullsFirst: boolean;
  /** Ordered by its text, because it only breaks ties and its type may have no order. */
  readonly isByText?: boolean;
}

/** The statement for a later page grows with the square of this. */
const MOST_TERMS = 10;
const TERM = /^(.*?)(?:\.(asc|desc))?(?:\.nulls(first|last))?$/is;
const HINT = ' Write an order as in order=a.desc,b.asc.nullsfirst.';

/** The order that was asked for, and then the key, or without one every column, to break ties. */
export function totalOrder(table: Table, order: string | undefined): Term[] {
  const asked = order ? splitList(order, ORDER_ITEM).map((item) => toTerm(table, item)) : [];
  if (asked.length > MOST_TERMS) throw invalid(`order takes at most ${MOST_TERMS} columns.`);
  // In one direction throughout, an index serves the whole order.
  const isDescending = asked.at(-1)?.isDescending ?? false;
  const hasKey = table.pagingKey.length > 0;
  const tieBreakers = (hasKey ? table.pagingKey : table.columns).map((column) => ({
    column,
    isDescending,
    hasNullsFirst: isDescending,
    isByText: !hasKey && !column.isOrdered,
  }));
  const terms = [...asked, ...tieBreakers];
  return terms.filter((term) => term === terms.find(({ column }) => column === term.column));
}

function toTerm(table: Table, item: string): Term {
  const [, name = item, direction = '', nulls] = findColumn(table, item)
    ? []
    : (TERM.exec(item) ?? []);
  const isDescending = direction.toLowerCase() === 'desc';
  return {
    column: demandColumn(table, name, HINT),
    isDescending,
    hasNullsFirst: nulls ? nulls.toLowerCase() === 'first' : isDescending,
  };
}

export function orderBy(terms: readonly Term[], statement: Statement): string {
  const items = terms.map(({ column, isDescending, hasNullsFirst, isByText }) => {
    const nulls = column.isNullable ? ` nulls ${hasNullsFirst ? 'first' : 'last'}` : '';
    const value = isByText ? `cast(${reference(column)} as text)` : statement.operand(column);
    return `${value} ${isDescending ? 'desc' : 'asc'}${nulls}`;
  });
  return `order by ${items.join(', ')}`;
}
