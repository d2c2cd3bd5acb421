import { offer, type Secrecy, unquote, type Warnings } from '@mcp-resources/database';
import type { Table } from './catalog/catalog.ts';
import { type Relation, readRelations } from './catalog/relations.ts';
import { isSharedBy, SHARE } from './catalog/row-security.ts';
import type { Query } from './database/driver.ts';
import type { TenantOf } from './database/identity.ts';
import { factsOf, warnOfObstacles } from './live/facts.ts';
import type { Settings } from './options.ts';

/** Holds the options to the database, and throws for a slip. Gives the relations that are served. */
export async function checkAgainstDatabase(
  query: Query,
  settings: Settings,
  secrecy: Secrecy,
  warnings: Warnings,
): Promise<Relation[]> {
  const { tables, hideColumns, showColumns, shared, as, live } = settings;
  const look = (withAll: boolean) =>
    readRelations(query, { tables, ignorePrivileges: Boolean(as), withAll });
  const namesAny = hideColumns.length + showColumns.length > 0 || shared.some(isNotAll);
  const relations = await look(namesAny);
  const served = relations.filter(({ isServed }) => isServed);

  const chosen = new Set(served.flatMap(({ chosenBy }) => chosenBy));
  const missing = tables?.map(unquote).filter((name) => !chosen.has(name)) ?? [];
  const isEmpty = !tables && !as && served.length === 0;
  const all = !namesAny && (missing.length > 0 || isEmpty) ? await look(true) : relations;
  for (const name of missing) refuseTable(name, all, settings);
  for (const entry of shared.filter(isNotAll)) checkShared(entry, all, settings);
  if (isEmpty && all.length > 0) warnings.add(whyNothingIsServed(all));

  secrecy.check(all);
  // With `as`, it is the callers' roles that count.
  const shown: Table[] = secrecy.apply(as ? all.map((one) => ({ ...one, unreadable: [] })) : all);
  if (live) await checkLive(query, shown, settings, warnings);
  const ids = new Set(shown.map(({ id }) => id));
  return served.filter(({ id }) => ids.has(id));
}

async function checkLive(query: Query, tables: Table[], settings: Settings, warnings: Warnings) {
  const tenantColumn = settings.live?.tenantColumn;
  const facts = await factsOf(query, tables, settings);
  if (tenantColumn && ![...facts.values()].some(({ hasTenantColumn }) => hasTenantColumn))
    warnings.add(`No table has the column ${tenantColumn}, which live.tenantColumn names.`);
  warnOfObstacles(tables, facts, settings, warnings);
}

const isNotAll = (entry: string) => entry !== '*.*';

/** A caller's role may have a search path of its own. */
function mayBeOnCallersPath(name: string, all: readonly Relation[], { as }: Settings): boolean {
  return as !== undefined && all.some(({ bareName }) => bareName === name);
}

function refuseTable(name: string, all: readonly Relation[], settings: Settings): void {
  if (mayBeOnCallersPath(name, all, settings)) return;
  if (all.some(({ chosenBy }) => chosenBy.includes(name)))
    throw new Error(`tables names ${name}, which the pool's user may not read`);
  throw noSuchTable('tables', name, all);
}

function checkShared(entry: string, all: readonly Relation[], settings: Settings): void {
  if (mayBeOnCallersPath(unquote(entry), all, settings)) return;
  if (!all.some((relation) => isSharedBy(entry, relation))) throw noSuchTable('shared', entry, all);
}

function noSuchTable(option: string, name: string, all: readonly Relation[]): Error {
  const names = all.map((relation) => relation.name);
  return new Error(
    `${option} names ${name}, which does not exist. There are: ${offer(names, name)}`,
  );
}

function whyNothingIsServed(all: readonly Relation[]): string {
  const readable = all.filter(({ columns, unreadable }) => columns.length > unreadable.length);
  if (readable.length === 0) return "No table is served, since the pool's user may read none.";
  const schemas = [...new Set(readable.map(({ schema }) => schema))];
  return `No table is served, since the search path has none that the pool's user may read. There are some in: ${offer(schemas)}. Name them in tables, as in '${schemas[0]}.*' (in the command, --table).`;
}

/** At the mount: throws where tenants would read each other's rows, or hear of no change. */
export function checkTenancy(served: readonly Relation[], settings: Settings, tenantOf: TenantOf) {
  const { as, shared, live } = settings;
  if (!tenantOf && live?.tenantColumn)
    throw new Error("live.tenantColumn needs the server's tenantOf, or nobody would be told");
  if (!tenantOf || as) return;
  const bare = served.filter((relation) => !shared.some((entry) => isSharedBy(entry, relation)));
  if (bare.length === 0) return;
  throw new Error(
    `The server has tenantOf, but without the option as every tenant would read all rows of: ${offer(bare.map(({ name }) => name))}. Give as a role that row-level security binds. ${SHARE}`,
  );
}
