import type { Scope } from '@mcp-resources/server';
import { jsonLines } from '../catalog/documents.ts';
import type { Table } from '../catalog/table.ts';
import type { Dialect, Results, Row, Session } from '../dialect.ts';
import { invalid, isAbsence } from '../errors.ts';
import type { Settings } from '../options.ts';
import { type Bounds, boundedSql } from '../rows/page-sql.ts';
import { valueRoom, writeValue } from '../rows/values.ts';
import type { CheckedQuery, ParsedQuery } from './check.ts';

/** The database works out every row before it knows which fit, so one value cannot have it all. */
const MOST_VALUE_BYTES = 65_536;
/** Past this, one look at every table is quicker than a look at each. */
const MOST_SINGLE_LOOKS = 12;
const NOTES_CHARS = 300;

const INPUT = {
  type: 'object',
  properties: { sql: { type: 'string', description: 'One select statement' } },
  required: ['sql'],
};

/** A scheme may hold a dot or a plus, which some clients refuse in a tool's name. */
export function queryToolName({ scheme }: Settings): string {
  return `query_${scheme.replace(/[.+]/g, '_')}`;
}

/** Adds `query_<scheme>`. */
export function addQueryTool(
  scope: Scope,
  dialect: Dialect,
  settings: Settings,
  { maxChars }: { maxChars: number },
): void {
  const { root, maxRows } = settings;
  const maxBytes = Math.min(settings.maxBytes, maxChars - NOTES_CHARS);
  scope.tool(queryToolName(settings), {
    description: [
      `Runs one read-only select in the SQL of ${dialect.name}, with its own functions.`,
      `First read ${root}, which lists every table with its columns and keys.`,
      'Joins, grouping, windows, subqueries, with and unions all work, so ask for totals, not for the rows to add up.',
      'Put a name in double quotes if it is a keyword or has spaces' +
        (dialect.name === 'PostgreSQL' ? ' or capitals.' : '.'),
      `It gives { columns, rows, notes }, with at most ${maxRows} rows.`,
      'Numbers that JSON could round are strings, and bytes are base64.',
    ].join(' '),
    input: INPUT,
    annotations: { readOnlyHint: true, openWorldHint: false },
    async call({ sql }, context) {
      context.annotate({ sql });
      const { parseQuery } = await import('./check.ts');
      const parsed = await parseQuery(String(sql), dialect.name);
      return dialect.session(context, async (session) => {
        const query = await check(parsed, session);
        const shape = query.columns.map((name) => ({ name, canBeLong: true }));
        const valueBytes = Math.min(valueRoom(shape, maxBytes), MOST_VALUE_BYTES);
        const bounds = { rows: maxRows, bytes: maxBytes, valueBytes };
        const rows = await session.runChecked(resultSql(query, bounds, session), query);
        return answer(query, rows, { ...bounds, maxChars }, session.results);
      });
    },
  });
}

/** Looks up only the tables that it names. If that fails, the error must know of them all. */
async function check(parsed: ParsedQuery, session: Session): Promise<CheckedQuery> {
  const { hint } = session.results;
  const tables: Table[] = [];
  if (parsed.tableNames.length <= MOST_SINGLE_LOOKS) {
    try {
      for (const name of parsed.tableNames) tables.push(await session.table(name));
    } catch (error) {
      if (!isAbsence(error)) throw error;
    }
  }
  try {
    return parsed.check({ tables, hint });
  } catch {
    return parsed.check({ tables: await session.tables(), hint });
  }
}

function resultSql({ sql, columns }: CheckedQuery, bounds: Bounds, session: Session): string {
  const names = columns.map((_, index) => `c${index}`);
  const values = names.map((name) => session.results.select(`t.${name}`, bounds.valueBytes));
  // The offset keeps a value such as random() from being worked out twice.
  const rows = `with result(${names}) as (${sql}) select * from result limit ${bounds.rows + 1} offset 0`;
  return boundedSql(rows, values, [], bounds, session.syntax);
}

function answer(
  { columns, uses }: CheckedQuery,
  found: readonly Row[],
  bounds: Bounds & { readonly maxChars: number },
  results: Results,
) {
  const rows: { json: string; cut: string[] }[] = [];
  let bytes = 0;
  for (const row of found) {
    const values = columns.map((_, index) => {
      const cell = row[index] ?? null;
      return writeValue(
        cell === null ? { json: 'null' } : results.toValue(cell),
        bounds.valueBytes,
      );
    });
    const json = `[${values.map(({ json }) => json)}]`;
    bytes += Buffer.byteLength(json) + ',\n'.length;
    if (bytes > bounds.bytes && rows.length > 0) break;
    rows.push({ json, cut: columns.filter((_, index) => values[index]?.isCut) });
  }

  // The names and the notes take room too, so the last rows may have to go.
  do {
    const cut = new Set(rows.flatMap((row) => row.cut));
    const limit = rows.length === bounds.rows ? `${bounds.rows} rows` : `${bounds.bytes} bytes`;
    const notes = [
      found[rows.length - 1]?.at(-1) &&
        `The result was cut at ${limit}, and there are more rows. Add them up in the query, or go on with order by and offset ${rows.length}.`,
      cut.size > 0 &&
        `Values over ${bounds.valueBytes} bytes were cut in ${[...cut].join(', ')}. Read one in parts with substr.`,
      ...[...uses.tables].map(({ whyEmpty }) => rows.length === 0 && whyEmpty),
    ].filter(Boolean);
    const lines = jsonLines(rows.map(({ json }) => json));
    const rest = notes.length > 0 ? `,\n"notes":${JSON.stringify(notes)}` : '';
    const text = `{"columns":${JSON.stringify(columns)},\n"rows":${lines}${rest}}`;
    if (text.length <= bounds.maxChars) return text;
    rows.pop();
  } while (rows.length > 0);
  throw invalid(`One row does not fit in ${bounds.maxChars} characters. Select fewer columns.`);
}
