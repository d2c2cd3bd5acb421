import { jsonLines, tableUri } from '../catalog/documents.ts';
import type { Column, Table } from '../catalog/table.ts';
import type { Query, Row } from '../database/driver.ts';
import type { Settings } from '../options.ts';
import type { Parameter } from './address.ts';
import { type Position, readCursor, writeCursor } from './cursor.ts';
import { type Filter, hasOperator, OPERATORS } from './filters.ts';
import { areMarks, checkMarkedRow } from './keyset.ts';
import { type Bounds, pageSql } from './page-sql.ts';
import { type PageRequest, toRequest } from './request.ts';
import { Statement } from './statement.ts';
import { valueRoom, writeRow } from './values.ts';

/** However many rows share a page, a value this long is not cut for their sake. */
const ORDINARY_VALUE_BYTES = 16_384;

/** A page as JSON: `rows`, `next` if there are more, and `notes` on anything that was cut. */
export async function readPage(
  query: Query,
  table: Table,
  parameters: readonly Parameter[],
  { root, maxRows, maxBytes }: Pick<Settings, 'root' | 'maxRows' | 'maxBytes'>,
): Promise<string> {
  const request = toRequest(table, parameters);
  const { columns, terms, filters } = request;
  const position = startOf(table, request);
  const limit = Math.min(request.limit, maxRows);
  const alone = valueRoom(columns, maxBytes);
  const valueBytes = Math.min(alone, Math.max(ORDINARY_VALUE_BYTES, Math.floor(alone / limit)));
  const bounds = { rows: limit, bytes: maxBytes, valueBytes };

  const statement = new Statement();
  const sql = pageSql(table, request, position, bounds, statement);
  const found = await statement.run(query, sql, ` ${OPERATORS}`);
  if (typeof position !== 'number') await checkMarkedRow(query, table, terms, position);
  const { rows, cut } = fill(columns, found, bounds);

  const last = found[rows.length - 1]?.at(-1) ? found[rows.length - 1] : undefined;
  const hasKey = table.key.length > 0;
  const end = hasKey ? last?.slice(columns.length, -1) : last && Number(position) + rows.length;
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
      `Values over ${valueBytes} bytes were cut in ${[...cut].join(', ')}. For up to ${maxBytes} bytes of one, select only that column of only that row, with limit=1.`,
    ...new Set(filters.flatMap((filter) => doubtsAbout(filter, rows.length === 0))),
  ].filter(Boolean);

  const rest = JSON.stringify({
    next: next && `${tableUri(root, table)}/rows?${next}`,
    notes: notes.length > 0 ? notes : undefined,
  });
  return `{"rows":${jsonLines(rows)}${rest === '{}' ? '}' : `,\n${rest.slice(1)}`}`;
}

function startOf(table: Table, { after, terms }: PageRequest): Position {
  if (after === undefined) return 0;
  return table.key.length > 0
    ? readCursor(after, terms, (marks) => areMarks(table, terms, marks))
    : readCursor(after, terms, (n): n is number => Number.isSafeInteger(n) && Number(n) >= 0);
}

/** As many rows as fit, and at least one. */
function fill(columns: readonly Column[], found: readonly Row[], bounds: Bounds) {
  const rows: string[] = [];
  const cut = new Set<string>();
  let bytes = 0;
  for (const row of found) {
    const written = writeRow(columns, row, bounds.valueBytes);
    bytes += Buffer.byteLength(written.json) + ',\n'.length;
    if (bytes > bounds.bytes && rows.length > 0) break;
    rows.push(written.json);
    for (const { name } of written.cut) cut.add(name);
  }
  return { rows, cut };
}

/** Where a filter may not say what was meant. */
function doubtsAbout({ column, text }: Filter, isPageEmpty: boolean): string[] {
  if (column.category !== 'S') return [];
  // A list or a negation finds rows even where a value of it is misspelt.
  if (text.includes('+') && (isPageEmpty || /^(in|neq|not)\./.test(text)))
    return ['A + is not a space here. Write a space as %20.'];
  if (!isPageEmpty) return [];
  if (/^(n?eq\.)?null$/i.test(text)) return [`For a null, write ${column.name}=is.null.`];
  if (hasOperator(text)) return [];
  if (/^([a-z]+\.|[<>!=])/i.test(text))
    return [`"${text}" was taken as the value of ${column.name}. ${OPERATORS}`];
  return text.includes('*') ? [`For a pattern, write ${column.name}=ilike.${text}`] : [];
}
