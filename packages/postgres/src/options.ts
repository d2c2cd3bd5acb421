import { checkNames, type DatabaseOptions, isName, toSettings } from '@mcp-resources/database';
import type { Auth, Awaitable } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';
import type { Pool } from './database/pool.ts';

/** Who a caller is to the database, for the length of one transaction. */
export interface Identity {
  /** A role that the pool's user may take. `undefined` refuses the query. */
  readonly role: string | undefined;
  /** For policies to read with `current_setting`. An `undefined` value refuses the query. */
  readonly settings?:
    | Readonly<Record<string, string | number | bigint | boolean | undefined>>
    | undefined;
}

/** How changes reach subscribers. */
export interface LiveOptions {
  /** In each table that has this column, a change reaches only the tenants that it names. */
  readonly tenantColumn?: string | undefined;
  /** Where to `LISTEN`, if the main pool leads to a transaction pooler or a standby. */
  readonly pool?: Pool | undefined;
}

/** The options of `postgres`. Without `tables`, it serves all in the search path. */
export interface PostgresOptions extends DatabaseOptions {
  /** The role and settings of a caller's queries. With it, none runs as the pool's own user. */
  readonly as?: ((auth: Auth) => Awaitable<Identity | undefined>) | undefined;
  /**
   * What a caller with a tenant or with settings may read although no row-level security binds it,
   * written as in `tables`. `*.*` leaves it all to the role's grants.
   */
  readonly shared?: readonly string[] | undefined;
  /** Tells subscribers of changes. It needs the triggers of `triggerSql`. Default: off. */
  readonly live?: boolean | LiveOptions | undefined;
}

export type Settings = ReturnType<typeof toPostgresSettings>;

export function toPostgresSettings(options: PostgresOptions) {
  const settings = toSettings(options, ['as', 'shared', 'live']);
  const { as, shared = [], live = false } = options;
  checkNames('shared', shared);
  if (as !== undefined && typeof as !== 'function') throw new TypeError('as must be a function');
  return { ...settings, as, shared, live: toLive(live) };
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
