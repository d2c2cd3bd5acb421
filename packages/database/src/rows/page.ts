import { jsonLines, tableUri } from '../catalog/documents.ts';
import type { Column, Table } from '../catalog/table.ts';
import type { Row, Session, Syntax } from '../dialect.ts';
import type { Settings } from '../options.ts';
import type { Parameter } from './address.ts';
import { type Position, readCursor, writeCursor } from './cursor.ts';
import { doubtsAbout, OPERATORS } from './filters.ts';
import { areMarks, checkMarkedRow, type Marks } from './keyset.ts';
import { type Bounds, pageSql } from './page-sql.ts';
import { type PageRequest, toRequest } from './request.ts';
import { Statement } from './statement.ts';
import { valueRoom, writeRow } from './values.ts';

/** However many rows share a page, a selected value this long is not cut for their sake. */
const ORDINARY_VALUE_BYTES = 16_384;
/** What the values of a column that nobody asked for share, so that it does not crowd out rows. */
const UNASKED = { columnBytes: 32_768, leastValueBytes: 1024 };

/** A page as JSON: `rows`, `next` if there are more, and `notes` on anything that was cut. */
export async function readPage(
  session: Session,
  table: Table,
  parameters: readonly Parameter[],
  { root, maxRows, maxBytes }: Pick<Settings, 'root' | 'maxRows' | 'maxBytes'>,
): Promise<string> {
  const request = toRequest(table, parameters);
  const { columns, terms, filters } = request;
  const position = startOf(table, request);
  const limit = Math.min(request.limit, maxRows);
  const alone = valueRoom(columns, maxBytes);
  const mostBytes = Math.min(alone, Math.max(ORDINARY_VALUE_BYTES, Math.floor(alone / limit)));
  const bounds = { rows: limit, bytes: maxBytes, valueBytes: mostBytes };

  const statement = new Statement(session);
  const sql = pageSql(table, request, position, bounds, statement);
  const found = await statement.run(sql, ` ${OPERATORS}`);
  if (typeof position !== 'number') await checkMarkedRow(session, table, terms, position);
  const share = Math.max(UNASKED.leastValueBytes, Math.floor(UNASKED.columnBytes / found.length));
  const isCrowded = !request.namesColumns && found.length > 1 && share < mostBytes;
  const valueBytes = isCrowded ? share : mostBytes;
  const { rows, cut } = fill(session.syntax, columns, found, { ...bounds, valueBytes });

  const last = found[rows.length - 1]?.at(-1) ? found[rows.length - 1] : undefined;
  const hasKey = table.pagingKey.length > 0;
  const marks = last?.slice(columns.length, -1) as Marks | undefined;
  const end = hasKey ? marks : last && Number(position) + rows.length;
  const next = end && [...request.kept, `after=${writeCursor(terms, end)}`].join('&');
  const notes = [
    last && rows.length < limit && `This page was cut at ${maxBytes} bytes. The rest is at next.`,
    last &&
      rows.length === maxRows &&
      request.limit > maxRows &&
      `A page is cut at ${maxRows} rows. The rest is at next.`,
    last &&
      !hasKey &&
      `${table.name} has no key, so pages go by offset: a row may be missed or come twice if the data changes between them.`,
    cut.size > 0 &&
      `Values over ${valueBytes} bytes were cut in ${[...cut].join(', ')}. ${isCrowded ? 'Name a column in select to see more of it, or leave it out there. ' : ''}For up to ${maxBytes} bytes of one, select only that column of only that row, with limit=1.`,
    ...new Set(filters.flatMap((filter) => doubtsAbout(filter, rows.length === 0))),
    rows.length === 0 && table.whyEmpty,
  ].filter(Boolean);

  const rest = JSON.stringify({
    next: next && `${tableUri(root, table)}/rows?${next}`,
    notes: notes.length > 0 ? notes : undefined,
  });
  return `{"rows":${jsonLines(rows)}${rest === '{}' ? '}' : `,\n${rest.slice(1)}`}`;
}

function startOf(table: Table, { after, terms }: PageRequest): Position {
  if (after === undefined) return 0;
  return table.pagingKey.length > 0
    ? readCursor(after, terms, (marks) => areMarks(table, terms, marks))
    : readCursor(after, terms, (n): n is number => Number.isSafeInteger(n) && Number(n) >= 0);
}

/** As many rows as fit, and at least one. */
function fill(syntax: Syntax, columns: readonly Column[], found: readonly Row[], bounds: Bounds) {
  const rows: string[] = [];
  const cut = new Set<string>();
  let bytes = 0;
  for (const row of found) {
    const written = writeRow(syntax, columns, row, bounds.valueBytes);
    bytes += Buffer.byteLength(written.json) + ',\n'.length;
    if (bytes > bounds.bytes && rows.length > 0) break;
    rows.push(written.json);
    for (const { name } of written.cut) cut.add(name);
  }
  return { rows, cut };
}
