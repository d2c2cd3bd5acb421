import type { Table } from '../catalog/table.ts';
import type { Query } from '../database/driver.ts';
import { keyValues } from './key.ts';
import { selectedColumns } from './request.ts';
import { Statement, source } from './statement.ts';
import { selectValue, valueRoom, writeRow } from './values.ts';

/** The row with a key as JSON, if there is one. */
export async function readRow(
  query: Query,
  table: Table,
  { key = [], select }: { key?: readonly string[]; select?: string },
  maxBytes: number,
): Promise<string | undefined> {
  const statement = new Statement();
  const columns = selectedColumns(table, select);
  const room = valueRoom(columns, maxBytes);
  const values = columns.map((column) => selectValue(column, room));
  const tests = keyValues(table, key).map(
    ([column, value]) => `${statement.operand(column)} = ${statement.bind(value, column)}`,
  );
  const sql = `select ${values} from ${source(table)} where ${tests.join(' and ')}`;
  const [row] = await statement.run(query, sql);
  return row && writeRow(columns, row, room).json;
}
