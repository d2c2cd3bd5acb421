import type { Module } from '@mcp-resources/server';
import { Catalog } from './catalog/catalog.ts';
import { Secrecy } from './catalog/secrecy.ts';
import { Database, driverFor } from './database/database.ts';
import type { Pglite } from './database/pglite-driver.ts';
import type { Pool } from './database/pool-driver.ts';
import { AwayError } from './errors.ts';
import { Live } from './live/live.ts';
import { type PostgresOptions, toSettings } from './options.ts';
import { addRowResources } from './row-resources.ts';
import { addSchemaResources } from './schema-resources.ts';
import { checkAgainstDatabase } from './start.ts';

/**
 * A module that serves a database's tables and views, read-only. It rejects if the database is
 * away, or the options name what is not there. The pool stays yours to end, after the server.
 */
export async function postgres(
  pool: Pool | Pglite,
  options: PostgresOptions = {},
): Promise<Module> {
  const settings = toSettings(options);
  const { tables, live, timeoutMs } = settings;
  const driver = driverFor(pool, timeoutMs);
  const listening = live?.pool ? driverFor(live.pool, timeoutMs) : driver;
  if (live && (live.pool ?? pool) === pool && 'connect' in pool && pool.options?.max === 1)
    throw new RangeError(
      'live keeps one connection to itself, so the pool needs a max of 2 or more',
    );

  const warnings = await new Database(driver, settings, () => {})
    .as([], ({ query }) => checkAgainstDatabase(query, settings))
    .catch((error) => {
      throw error instanceof AwayError ? error.forOperator() : error;
    });

  return (scope) => {
    const report = (error: unknown) => scope.report(error);
    const warned = new Set<string>();
    const warn = (warning: string) => {
      if (!warned.has(warning)) report(new Error(warning));
      warned.add(warning);
    };
    const database = new Database(driver, settings, report);
    const catalog = new Catalog({ tables }, new Secrecy(settings, warn));
    const parts = { settings, database, catalog, listening, report };
    const subscriptions = new Live(parts);
    addSchemaResources(scope, parts, subscriptions);
    addRowResources(scope, parts, subscriptions);
    for (const warning of warnings) warn(warning);

    const stops = [...new Set([driver, listening])].map((one) => one.onError(report));
    return () => {
      for (const stop of stops) stop();
    };
  };
}
