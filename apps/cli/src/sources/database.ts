import type { ServeFlags } from '../flags.ts';

/** A longer --timeout raises it. A shorter one cancels the statement with its request. */
const STATEMENT_TIMEOUT_MS = 10_000;

/** The options that every database takes from the flags. */
export function databaseOptions(scheme: string, flags: ServeFlags) {
  return {
    scheme,
    tables: flags.table,
    hideColumns: flags.hideColumn,
    showColumns: flags.showColumn,
    trustViews: flags.trustView,
    query: hasQuery(flags) && { maxChars: flags.maxChars },
    // Nothing in the command would tell the others.
    subscriptions: 'live',
    timeoutMs: Math.max(flags.timeout ?? 0, STATEMENT_TIMEOUT_MS),
  } as const;
}

/** A database's part of its `Source`. `what` says what it is, for the model. */
export function describeDatabase(scheme: string, what: string, flags: ServeFlags) {
  const uri = `${scheme}://tables`;
  return {
    uri,
    about: `${what} at ${uri}${hasQuery(flags) ? `, with SQL in query_${scheme}` : ''}`,
    leftOut: [
      'columns that hold secrets',
      ...(flags.table || flags.hideColumn ? ['tables or columns that the owner has hidden'] : []),
    ],
  };
}

/** A message about an option, with the flag in its place. */
export function withFlags(message: string): string {
  return message
    .replace(/^tables\b/, '--table')
    .replace(/^(hide|show)Columns\b/, '--$1-column')
    .replace(/^trustViews\b/, '--trust-view');
}

function hasQuery({ query, agent }: ServeFlags): boolean {
  return query !== false && agent !== false;
}
