import type { Table } from '../catalog/table.ts';
import type { Session } from '../dialect.ts';
import { keyValues } from './key.ts';
import { selectedColumns } from './request.ts';
import { Statement } from './statement.ts';
import { valueRoom, writeRow } from './values.ts';

/** The row with a key as JSON, if there is one. */
export async function readRow(
  session: Session,
  table: Table,
  { key = [], select }: { key?: readonly string[]; select?: string },
  maxBytes: number,
): Promise<string | undefined> {
  const { syntax } = session;
  const statement = new Statement(session);
  const columns = selectedColumns(table, select);
  const room = valueRoom(columns, maxBytes);
  const values = columns.map((column) => syntax.select(column, room));
  const tests = keyValues(table, key).map(
    ([column, value]) => `${statement.operand(column)} = ${statement.value(column, value)}`,
  );
  const sql = `select ${values} from ${statement.source(table)} where ${tests.join(' and ')}`;
  const [row] = await statement.run(sql, '', table.key);
  return row && writeRow(syntax, columns, row, room).json;
}
