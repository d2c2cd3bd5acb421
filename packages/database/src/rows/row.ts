import type { Column, Table } from '../catalog/table.ts';
import type { Session, Syntax } from '../dialect.ts';
import { keyValues } from './key.ts';
import { selectedColumns } from './request.ts';
import { Statement } from './statement.ts';
import { valueRoom, writeRow } from './values.ts';

interface Selection {
  readonly syntax: Syntax;
  readonly columns: readonly Column[];
  readonly room: number;
  readonly list: string;
}

/** Writing a select list costs a good part of what SQLite takes to find the row. */
const wholeRows = new WeakMap<Table, Selection>();

function selection(table: Table, select: string | undefined, syntax: Syntax, maxBytes: number) {
  const known = select === undefined ? wholeRows.get(table) : undefined;
  if (known?.syntax === syntax) return known;
  const columns = selectedColumns(table, select);
  const room = valueRoom(columns, maxBytes);
  const list = columns.map((column) => syntax.select(column, room)).join();
  const made = { syntax, columns, room, list };
  if (select === undefined) wholeRows.set(table, made);
  return made;
}

/** The row with a key as JSON, if there is one. */
export async function readRow(
  session: Session,
  table: Table,
  { key = [], select }: { key?: readonly string[]; select?: string },
  maxBytes: number,
): Promise<string | undefined> {
  const { syntax } = session;
  const statement = new Statement(session);
  const { columns, room, list } = selection(table, select, syntax, maxBytes);
  const tests = keyValues(table, key).map(
    ([column, value]) => `${statement.operand(column)} = ${statement.value(column, value)}`,
  );
  const sql = `select ${list} from ${statement.source(table)} where ${tests.join(' and ')}`;
  const [row] = await statement.run(sql, '', table.key);
  return row && writeRow(syntax, columns, row, room).json;
}
