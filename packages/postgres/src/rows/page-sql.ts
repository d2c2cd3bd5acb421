import type { Table } from '../catalog/table.ts';
import type { Position } from './cursor.ts';
import { condition } from './filters.ts';
import { rangesAfter, selectMarks } from './keyset.ts';
import { orderBy } from './order.ts';
import type { PageRequest } from './request.ts';
import { reference, type Statement, source } from './statement.ts';
import { selectValue } from './values.ts';

export interface Bounds {
  readonly rows: number;
  readonly bytes: number;
  readonly valueBytes: number;
}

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
  const values = request.columns.map((column) => selectValue(column, bounds.valueBytes));
  const marks = table.key.length > 0 ? selectMarks(table, request.terms) : [];
  const names = [...values, ...marks].map((_, index) => `v${index}`);
  const size = values.map((_, index) => `coalesce(octet_length(v${index}), 0)::int8`).join(' + ');
  const rows = rowsSql(table, request, position, bounds.rows + 1, statement);
  return `
select ${names}, has_next from (
  select *, row_number() over () as place, lead('yes'::text) over () as has_next,
    sum(${size}) over (rows between unbounded preceding and 1 preceding) as before
  from (select ${[...values, ...marks]} from (${rows}) t offset 0) v(${names})
) v where place <= ${bounds.rows} and coalesce(before, 0) < ${bounds.bytes} order by place`;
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
    `select ${[...needed].map(reference)} from ${source(table)} where ${[...conditions, range].join(' and ')} ${firstRows}`;

  if (typeof position === 'number')
    return `${select('true')} offset ${statement.bind(`${position}`)}`;
  const ranges = rangesAfter(table, terms, position, statement).map(select);
  return `select * from ((${ranges.join(') union all (')})) t ${firstRows}`;
}
