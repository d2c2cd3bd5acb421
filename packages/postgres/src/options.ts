import type { Auth, Awaitable } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';
import type { Pool } from './database/pool-driver.ts';

/** Who a caller is to the database, for the length of one transaction. */
export interface Identity {
  /** A role that the pool's user may take. `undefined` refuses the query. */
  readonly role: string | undefined;
  /** For policies to read with `current_setting`. An `undefined` value refuses the query. */
  readonly settings?: Readonly<Record<string, string | number | bigint | boolean | undefined>>;
}

/** How changes reach subscribers. */
export interface LiveOptions {
  /** In each table that has this column, a change reaches only the tenants that it names. */
  readonly tenantColumn?: string;
  /** Where to `LISTEN`, if the main pool leads to a transaction pooler or a standby. */
  readonly pool?: Pool;
}

/** The options of `postgres`. */
export interface PostgresOptions {
  /** Such as `orders`, `sales.customers` or `sales.*`. Default: all in the search path. */
  readonly tables?: readonly string[];
  /** Such as `users.email`, `sales.customers.card` or `*.password_hash`. */
  readonly hideColumns?: readonly string[];
  /** Views to serve although they read a hidden column. Only columns of its name are hidden in them. */
  readonly trustViews?: readonly string[];
  /** The role and settings of a caller's queries. With it, none runs as the pool's own user. */
  readonly as?: (auth: Auth) => Awaitable<Identity | undefined>;
  /** Tells subscribers of changes. It needs the triggers of `triggerSql`. Default: off. */
  readonly live?: boolean | LiveOptions;
  /** The scheme of the URIs. Default: `db`. */
  readonly scheme?: string;
  /** How long a statement may run, and a request may wait for a connection. Default: 10,000. */
  readonly timeoutMs?: number;
  /** The most rows on a page. Default: 1,000. */
  readonly maxRows?: number;
  /** The most bytes of rows in one answer. Default: 1,000,000. */
  readonly maxBytes?: number;
}

export type Settings = ReturnType<typeof toSettings>;

const NAMES = [
  'tables',
  'hideColumns',
  'trustViews',
  'as',
  'live',
  'scheme',
  'maxRows',
  'maxBytes',
];

export function toSettings(options: PostgresOptions) {
  checkOptions(options, NAMES, { timeoutMs: 1 });
  const { tables, hideColumns = [], trustViews = [], as, live = false, scheme = 'db' } = options;
  const { timeoutMs = 10_000, maxRows = 1000, maxBytes = 1_000_000 } = options;

  if (tables !== undefined) checkNames('tables', tables);
  checkNames('hideColumns', hideColumns);
  checkNames('trustViews', trustViews);
  checkAtLeast('maxRows', maxRows, 1);
  checkAtLeast('maxBytes', maxBytes, 1000);
  if (as !== undefined && typeof as !== 'function') throw new TypeError('as must be a function');
  if (!/^[a-z][a-z\d+.-]*$/i.test(scheme))
    throw new TypeError(`scheme must be a URI scheme such as db, not ${scheme}`);

  return {
    tables,
    hideColumns,
    trustViews,
    as,
    live: toLive(live),
    root: `${scheme}://tables`,
    timeoutMs: Math.ceil(timeoutMs),
    maxRows,
    maxBytes,
  };
}

function toLive(live: boolean | LiveOptions): LiveOptions | undefined {
  if (typeof live === 'boolean') return live ? {} : undefined;
  checkOptions(live, ['tenantColumn', 'pool']);
  checkTenantColumn(live.tenantColumn);
  return live;
}

export function checkTenantColumn(name: unknown): void {
  if (name !== undefined && !isName(name))
    throw new TypeError('tenantColumn must be the name of a column');
}

export function checkNames(option: string, names: unknown): void {
  if (!Array.isArray(names) || !names.every(isName))
    throw new TypeError(`${option} must be an array of names`);
}

function isName(name: unknown): boolean {
  return typeof name === 'string' && name !== '' && !name.includes('\0');
}

function checkAtLeast(option: string, value: number, least: number): void {
  if (!Number.isSafeInteger(value) || value < least)
    throw new RangeError(`${option} must be a whole number from ${least}, not ${value}`);
}
