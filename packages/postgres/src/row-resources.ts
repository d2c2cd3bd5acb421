import type { Completer, ReadContext, Scope } from '@mcp-resources/server';
import type { Table } from './catalog/table.ts';
import type { Caller } from './database/database.ts';
import type { Query } from './database/driver.ts';
import { orEmpty } from './errors.ts';
import type { Live } from './live/live.ts';
import type { Parts } from './parts.ts';
import { parseAddress } from './rows/address.ts';
import { completeColumns, completeKey } from './rows/complete.ts';
import { readPage } from './rows/page.ts';
import { readRow } from './rows/row.ts';
import { tableCompleter } from './schema-resources.ts';

type OnTable<T> = (query: Query, table: Table) => Promise<T> | T;

const ROW =
  'The row with a primary key. Join the values of a composite key with commas, as in rows/acme,42. Within a value, write , as %2C, / as %2F and % as %25.';

const ROWS = [
  'A page of rows, as { rows, next }. Without limit it has 50. For more, read the URI in next.',
  'Example: rows?status=open&total=gt.100&select=id,total&order=total.desc&limit=20.',
  'A filter is column=value or column=operator.value, with eq, neq, gt, gte, lt, lte, ilike.*text*, in.(a,b) or is.null; not. before an operator negates it.',
  'All filters must hold, and a column may have several. There are no joins or totals, but a view may have them.',
  'bigint and numeric are strings, times are UTC and bytea is base64.',
].join(' ');

/** One row by its key, and pages of rows. */
export function addRowResources(scope: Scope, parts: Parts, subscriptions: Live): void {
  const { database, catalog, settings } = parts;
  const { root } = settings;
  const live = settings.live && subscriptions;
  // Also without `live`, since the owner's notifyUpdated reaches subscribers.
  const gate = settings.as && subscriptions;

  const withTable = <T>(caller: Caller, name: string, work: OnTable<T>) =>
    database.asCaller(caller, async (transaction) =>
      work(transaction.query, await catalog.table(transaction, name)),
    );
  const completer =
    (suggest: (typed: string) => OnTable<string[]>): Completer =>
    (typed, context) =>
      orEmpty(withTable(context, context.params.table ?? '', suggest(typed)));
  const table = tableCompleter(parts);
  const columns = completer((typed) => (_, table) => completeColumns(table, typed));
  const key = completer((typed) => (query, table) => completeKey(query, table, typed));

  // Text in an answer is escaped once more, which may double it.
  const maxBytesFor = ({ maxResponseSize = Infinity }: Pick<ReadContext, 'maxResponseSize'>) =>
    Math.min(settings.maxBytes, Math.floor(maxResponseSize * 0.4));
  // A key or a filter is no path, so ".." in one is harmless.
  const common = { mimeType: 'application/json', allowDotSegments: true };

  scope.resource(`${root}/{table}/rows/{key*}{?select}`, {
    ...common,
    name: 'Row',
    description: ROW,
    read: (params, context) =>
      withTable(context, params.table, (query, table) =>
        readRow(query, table, params, maxBytesFor(context)),
      ),
    complete: { table, key, select: columns },
    allowSubscription: gate && (({ auth, params }) => gate.allows(auth, params)),
    watch: live && ((params, context) => live.watch(params, context)),
  });

  scope.resource(`${root}/{table}/rows{?select,order,limit,filters*}`, {
    ...common,
    name: 'Rows',
    description: ROWS,
    match: 'prefix',
    read: (_, context) => {
      const { table, parameters } = parseAddress(context.uri, root);
      const bounds = { ...settings, maxBytes: maxBytesFor(context) };
      return withTable(context, table, (query, table) =>
        readPage(query, table, parameters, bounds),
      );
    },
    complete: { table, select: columns, order: columns, filters: columns },
    allowSubscription: gate && (({ auth, uri }) => gate.allows(auth, parseAddress(uri, root))),
    watch: live && ((_, context) => live.watch(parseAddress(context.uri, root), context)),
  });
}
