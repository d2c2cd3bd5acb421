import type { Table } from '../catalog/table.ts';
import type { Syntax } from '../dialect.ts';
import type { Position } from './cursor.ts';
import type { Filter } from './filters.ts';
import { rangesAfter, selectMarks } from './keyset.ts';
import { orderBy } from './order.ts';
import type { PageRequest } from './request.ts';
import { reference, type Statement } from './statement.ts';

export interface Bounds {
  readonly rows: number;
  readonly bytes: number;
  readonly valueBytes: number;
}

const COMPARISONS = { eq: '=', neq: '<>', gt: '>', gte: '>=', lt: '<', lte: '<=' };

/**
 * Selects for each row of a page its values, its marks, and whether another row follows. The
 * database stops once the page is full, so that little is sent that does not fit.
 */
export function pageSql(
  table: Table,
  request: PageRequest,
  position: Position,
  bounds: Bounds,
  statement: Statement,
): string {
  const { syntax } = statement;
  const values = request.columns.map((column) => syntax.select(column, bounds.valueBytes));
  const marks = table.pagingKey.length > 0 ? selectMarks(table, request.terms, syntax) : [];
  const rows = rowsSql(table, request, position, bounds.rows + 1, statement);
  return boundedSql(rows, values, marks, bounds, syntax);
}

/** Selects `values` and `marks` from as many of `rows` as fit, and whether another row follows. */
export function boundedSql(
  rows: string,
  values: readonly string[],
  marks: readonly string[],
  bounds: Bounds,
  syntax: Syntax,
): string {
  const selected = [...values, ...marks];
  const sizes = values.map((_, n) => `cast(coalesce(${syntax.byteLength(`v${n}`)}, 0) as bigint)`);
  const count = bounds.rows + 1;
  // The inner limit keeps each value from being worked out twice.
  return `
select ${selected.map((_, n) => `v${n}`)}, has_next from (
  select *, row_number() over () as place, lead(cast('yes' as text)) over () as has_next,
    sum(${sizes.join(' + ')}) over (rows between unbounded preceding and 1 preceding) as filled
  from (select ${selected.map((sql, n) => `${sql} as v${n}`)} from (${rows}) t limit ${count}) v
) v where place <= ${bounds.rows} and coalesce(filled, 0) < ${bounds.bytes} order by place`;
}

function rowsSql(
  table: Table,
  { columns, filters, terms }: PageRequest,
  position: Position,
  count: number,
  statement: Statement,
): string {
  const needed = new Set([...columns, ...terms.map(({ column }) => column)]);
  const conditions = filters.map((filter) => condition(filter, statement));
  const firstRows = `${orderBy(terms, statement)} limit ${count}`;
  const select = (range: string) =>
    `select ${[...needed].map(reference)} from ${statement.source(table)} where ${[...conditions, range].join(' and ')} ${firstRows}`;

  if (typeof position === 'number') return `${select('1 = 1')} offset ${position}`;
  const ranges = rangesAfter(table, terms, position, statement);
  const union = ranges.map((range) => `select * from (${select(range)}) t`).join(' union all ');
  return `select * from (${union}) t ${firstRows}`;
}

function condition(filter: Filter, statement: Statement): string {
  const sql = testSql(filter, statement);
  return filter.isNegated ? `not (${sql})` : sql;
}

function testSql({ column, test }: Filter, statement: Statement): string {
  const value = (text: string) => statement.value(column, text);
  switch (test.operator) {
    case 'is':
      return test.what === 'true' || test.what === 'false'
        ? `${reference(column)} is ${test.what}`
        : statement.syntax.nullTest(column, test.what === 'null');
    case 'ilike':
      return statement.syntax.ilike(column, test.pattern, statement.bind);
    case 'in':
      if (test.values.length === 0) return '1 = 0';
      return `${statement.operand(column)} in (${test.values.map(value)})`;
    default:
      return `${statement.operand(column)} ${COMPARISONS[test.operator]} ${value(test.value)}`;
  }
}
