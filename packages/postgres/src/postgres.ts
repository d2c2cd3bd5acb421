import { Secrecy, serveDatabase, Warnings } from '@mcp-resources/database';
import type { Module } from '@mcp-resources/server';
import { Catalog, catalogOfEverything } from './catalog/catalog.ts';
import { confine } from './catalog/row-security.ts';
import { Database } from './database/database.ts';
import { type Drivers, driversFor } from './database/drivers.ts';
import { POOL_USER } from './database/identity.ts';
import type { Pglite } from './database/pglite-driver.ts';
import type { Pool } from './database/pool.ts';
import { postgresDialect } from './dialect.ts';
import { AwayError } from './errors.ts';
import { testListening } from './live/self-test.ts';
import { type PostgresOptions, type Settings, toPostgresSettings } from './options.ts';
import { checkAgainstDatabase, checkTenancy } from './start.ts';

/**
 * A module that serves a database's tables and views, read-only. It rejects if the options name
 * what is not there, or with the `code` `DATABASE_DOWN` if the database is away, or
 * `DATABASE_REFUSED` if it turns the pool down. The pool stays yours to end, after the server.
 */
export async function postgres(
  pool: Pool | Pglite,
  options: PostgresOptions = {},
): Promise<Module> {
  const given = toPostgresSettings(options);
  const drivers = driversFor(pool, given);
  const warnings = new Warnings();
  const secrecy = new Secrecy(given, warnings);
  const { settings, served } = await start(drivers, given, secrecy, warnings).catch((error) => {
    throw error instanceof AwayError ? error.forOperator() : error;
  });

  const catalog = new Catalog(settings, (relations, actor) =>
    secrecy.apply(confine(relations, actor, settings.shared, warnings)),
  );
  // A watch serves all callers, so with `as` it finds its table whatever the pool's user may read.
  const watchCatalog = settings.as ? catalogOfEverything() : catalog;

  return (scope) => {
    const report = (error: unknown) => scope.report(error);
    const { tenantOf } = scope;
    checkTenancy(served, settings, tenantOf);
    const dialect = postgresDialect({
      settings,
      drivers,
      catalog,
      watchCatalog,
      tenantOf,
      warnings,
      report,
    });
    serveDatabase(scope, dialect, settings);

    const pools = new Set([drivers.reads, drivers.listening]);
    const stops = [warnings.reportTo(scope), ...[...pools].map((one) => one.onError(report))];
    return () => {
      for (const stop of stops) stop();
    };
  };
}

async function start(drivers: Drivers, given: Settings, secrecy: Secrecy, warnings: Warnings) {
  const [[encoding, inRecovery] = []] = await new Database(drivers.reads, given, () => {}).as(
    POOL_USER,
    ({ query }) => query('select getdatabaseencoding()::text, pg_is_in_recovery()::text', []),
  );
  const settings = {
    ...given,
    hasRawText: encoding === 'SQL_ASCII',
    isStandby: inRecovery === 'true',
  };
  const served = await new Database(drivers.reads, settings, () => {}).as(POOL_USER, ({ query }) =>
    checkAgainstDatabase(query, settings, secrecy, warnings),
  );
  if (settings.live) await testListening(drivers, settings.live, settings.isStandby);
  return { settings, served };
}
