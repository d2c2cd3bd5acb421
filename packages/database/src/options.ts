import { checkOptions } from '@mcp-resources/server/transport';

/** The options that every database takes. */
export interface DatabaseOptions {
  /** The tables and views to serve, such as `orders`, `sales.customers` or `sales.*`. */
  readonly tables?: readonly string[] | undefined;
  /** Such as `users.email`, `sales.customers.card` or `*.salary`. */
  readonly hideColumns?: readonly string[] | undefined;
  /** Columns to serve although their names look secret, written as in `hideColumns`, which wins. */
  readonly showColumns?: readonly string[] | undefined;
  /** Views to serve although they read a hidden column. Only columns of its name are hidden in them. */
  readonly trustViews?: readonly string[] | undefined;
  /**
   * With `live`, a subscription that the database would never tell of is refused, with the cause.
   * Default: `any`, since your own `notifyUpdated` can reach it.
   */
  readonly subscriptions?: 'any' | 'live' | undefined;
  /**
   * Adds the tool `query_<scheme>`, which runs one checked `select`. Its answer keeps to `maxChars`
   * (30,000). Default: false.
   */
  readonly query?: boolean | { readonly maxChars?: number | undefined } | undefined;
  /** The scheme of the URIs. Default: `db`. */
  readonly scheme?: string | undefined;
  /** How long a statement may run, and a request may wait for a connection. Default: 10,000. */
  readonly timeoutMs?: number | undefined;
  /** The most rows on a page, or in a query's result. Default: 1,000. */
  readonly maxRows?: number | undefined;
  /** The most bytes of rows in one answer. Default: 1,000,000. */
  readonly maxBytes?: number | undefined;
}

/** The options, checked and with their defaults. */
export type Settings = ReturnType<typeof toSettings>;

const LISTS = ['tables', 'hideColumns', 'showColumns', 'trustViews'] as const;
const NAMES = [...LISTS, 'subscriptions', 'query', 'scheme', 'maxRows', 'maxBytes'];

/** Throws for a mistake. `ownNames` are the options that the dialect adds, and checks itself. */
export function toSettings(options: DatabaseOptions, ownNames: readonly string[] = []) {
  checkOptions(options, [...NAMES, ...ownNames], { timeoutMs: 1 });
  const { tables, hideColumns = [], showColumns = [], trustViews = [] } = options;
  const { subscriptions = 'any', query = false, scheme = 'db' } = options;
  const { timeoutMs = 10_000, maxRows = 1000, maxBytes = 1_000_000 } = options;

  for (const name of LISTS) if (options[name] !== undefined) checkNames(name, options[name]);
  checkAtLeast('maxRows', maxRows, 1);
  checkAtLeast('maxBytes', maxBytes, 1000);
  if (subscriptions !== 'any' && subscriptions !== 'live')
    throw new TypeError(`subscriptions must be any or live, not ${subscriptions}`);
  if (!/^[a-z][a-z\d+.-]*$/i.test(scheme))
    throw new TypeError(`scheme must be a URI scheme such as db, not ${scheme}`);

  return {
    tables,
    hideColumns,
    showColumns,
    trustViews,
    subscriptions,
    query: query === false ? undefined : querySettings(query === true ? {} : query),
    scheme,
    root: `${scheme}://tables`,
    timeoutMs: Math.ceil(timeoutMs),
    maxRows,
    maxBytes,
  };
}

function querySettings(query: Exclude<DatabaseOptions['query'], boolean | undefined>) {
  if (typeof query !== 'object' || query === null)
    throw new TypeError(`query must be true, false or { maxChars }, not ${query}`);
  checkOptions(query, ['maxChars']);
  const { maxChars = 30_000 } = query;
  checkAtLeast('query.maxChars', maxChars, 1000);
  return { maxChars };
}

/** Throws unless an option is an array of names. */
export function checkNames(option: string, names: unknown): void {
  if (!Array.isArray(names) || !names.every(isName))
    throw new TypeError(`${option} must be an array of names`);
}

/** Whether this could name something in a database. */
export function isName(name: unknown): boolean {
  return typeof name === 'string' && name !== '' && !name.includes('\0');
}

function checkAtLeast(option: string, value: number, least: number): void {
  if (!Number.isSafeInteger(value) || value < least)
    throw new RangeError(`${option} must be a whole number from ${least}, not ${value}`);
}
