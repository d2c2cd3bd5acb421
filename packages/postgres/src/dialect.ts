import type { Dialect, Warnings } from '@mcp-resources/database';
import type { Auth } from '@mcp-resources/server';
import type { Catalog } from './catalog/catalog.ts';
import type { Column } from './catalog/types.ts';
import { Database } from './database/database.ts';
import type { Drivers } from './database/drivers.ts';
import { identify, type TenantOf } from './database/identity.ts';
import { sqlState } from './errors.ts';
import { Live } from './live/live.ts';
import { Permissions } from './live/permissions.ts';
import type { Settings } from './options.ts';
import { RAW_TEXT_SYNTAX, SYNTAX, withoutJsonCasts } from './rows/syntax.ts';
import { PostgresSession } from './session.ts';

export interface Parts {
  readonly settings: Settings & { readonly hasRawText: boolean; readonly isStandby: boolean };
  readonly drivers: Drivers;
  readonly catalog: Catalog;
  readonly watchCatalog: Catalog;
  readonly tenantOf: TenantOf;
  readonly warnings: Warnings;
  readonly report: (error: unknown) => void;
}

export function postgresDialect(parts: Parts): Dialect<Column> {
  const { settings, drivers, catalog, watchCatalog, tenantOf, warnings, report } = parts;
  const reads = new Database(drivers.reads, settings, report);
  const checks = new Database(drivers.checks, settings, report);
  const actorOf = (auth: Auth | undefined) => identify(settings.as, tenantOf, auth);
  const live = new Live({
    settings,
    checks,
    catalog: watchCatalog,
    listening: drivers.listening,
    primary: settings.isStandby ? new Database(drivers.listening, settings, report) : undefined,
    warnings,
    report,
  });
  const permissions = new Permissions({ checks, catalog, actorOf, live });
  const usual = settings.hasRawText ? RAW_TEXT_SYNTAX : SYNTAX;

  return {
    name: 'PostgreSQL',
    async session({ auth, signal }, work) {
      const actor = await actorOf(auth);
      let session: PostgresSession | undefined;
      const run = (syntax: typeof usual) =>
        reads.as(
          actor,
          (transaction) => {
            session = new PostgresSession(transaction, catalog, syntax);
            return work(session);
          },
          signal,
        );
      try {
        return await run(usual);
      } catch (error) {
        // GeoJSON has no curves, for one.
        if (!sqlState(error) || !session?.columns.some(({ castsToJson }) => castsToJson))
          throw error;
        return run(withoutJsonCasts(usual));
      }
    },
    // Also without `live`, since the owner's notifyUpdated reaches subscribers.
    allowsSubscription:
      settings.as || tenantOf ? (auth, subject) => permissions.allows(auth, subject) : undefined,
    watch: settings.live && ((subject, context) => live.watch(subject, context)),
  };
}
