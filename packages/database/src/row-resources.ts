import { type Completer, ErrorCode, ResourceError, type Scope } from '@mcp-resources/server';
import type { Table } from './catalog/table.ts';
import type { Caller, Dialect, Session } from './dialect.ts';
import { isAbsence } from './errors.ts';
import type { Settings } from './options.ts';
import { queryToolName } from './query/tool.ts';
import { parseAddress } from './rows/address.ts';
import { completeColumns, completeKey } from './rows/complete.ts';
import { readPage } from './rows/page.ts';
import { readRow } from './rows/row.ts';
import { subscriptionGate, tableCompleter } from './schema-resources.ts';

type OnTable<T> = (session: Session, table: Table) => Promise<T> | T;

const ROW =
  'The row with a primary key. Join the values of a composite key with commas, as in rows/acme,42. Within a value, write , as %2C, / as %2F and % as %25.';

const ROWS = [
  'A page of rows, as { rows, next }. Without limit it has 50. For more, read the URI in next.',
  'Example: rows?status=open&total=gt.100&select=id,total&order=total.desc&limit=20.',
  'A filter is column=value or column=operator.value, with eq, neq, gt, gte, lt, lte, ilike.*text*, in.(a,b) or is.null; not. before an operator negates it.',
  'All filters must hold, and a column may have several. There are no joins or totals here.',
  'Numbers that JSON would round are strings, times are UTC and bytes are base64.',
].join(' ');

const NOT_LIVE = 'The database is served without live (in the command, --live).';

/** One row by its key, and pages of rows. */
export function addRowResources(scope: Scope, dialect: Dialect, settings: Settings): void {
  const { root } = settings;
  const { watch } = dialect;
  const allows = subscriptionGate(dialect, settings, watch ? undefined : NOT_LIVE);

  const withTable = <T>(caller: Caller, name: string, work: OnTable<T>) =>
    dialect.session(caller, async (session) => work(session, await session.table(name)));
  const completer =
    (suggest: (typed: string) => OnTable<string[]>): Completer =>
    (typed, context) =>
      withTable(context, context.params.table ?? '', suggest(typed)).catch(suggestNothing);
  const table = tableCompleter(dialect);
  const columns = completer((typed) => (_, table) => completeColumns(table, typed));
  const key = completer((typed) => (session, table) => completeKey(session, table, typed));

  // A key or a filter is no path, so ".." in one is harmless.
  const common = { mimeType: 'application/json', allowDotSegments: true };

  scope.resource(`${root}/{table}/rows/{key*}{?select}`, {
    ...common,
    name: 'Row',
    description: ROW,
    read: (params, context) =>
      withTable(context, params.table, (session, table) =>
        readRow(session, table, params, settings.maxBytes),
      ),
    complete: { table, key, select: columns },
    allowSubscription: allows && (({ auth, params }) => allows(auth, params)),
    watch: watch && ((params, context) => watch(params, context)),
  });

  scope.resource(`${root}/{table}/rows{?select,order,limit,filters*}`, {
    ...common,
    name: 'Rows',
    description: settings.query
      ? `${ROWS} For joins and totals, call ${queryToolName(settings)}.`
      : ROWS,
    match: 'prefix',
    read: (_, context) => {
      const { table, parameters } = parseAddress(context.uri, root);
      return withTable(context, table, (session, table) =>
        readPage(session, table, parameters, settings),
      );
    },
    complete: { table, select: columns, order: columns, filters: columns },
    allowSubscription: allows && (({ auth, uri }) => allows(auth, parseAddress(uri, root))),
    watch: watch && ((_, context) => watch(parseAddress(context.uri, root), context)),
  });
}

/** For a table that is absent, and for half-typed text that is no value of its column. */
function suggestNothing(error: unknown): string[] {
  const isInvalid = error instanceof ResourceError && error.code === ErrorCode.InvalidParams;
  if (isInvalid || isAbsence(error)) return [];
  throw error;
}
