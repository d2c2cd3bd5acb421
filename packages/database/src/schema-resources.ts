import type { Auth, Completer, Scope } from '@mcp-resources/server';
import { tableDocument, tablesDocument } from './catalog/documents.ts';
import { demandTable } from './catalog/lookup.ts';
import { searchTables } from './catalog/search.ts';
import type { Caller, Dialect, Subject } from './dialect.ts';
import { notLive, orEmpty } from './errors.ts';
import type { Settings } from './options.ts';
import { continues } from './rows/complete.ts';

const mimeType = 'application/json';

const TABLES =
  'Every table and view of the database, with its columns and their types. pk marks the primary key, and >t a foreign key to the table t. Start here. A search finds tables and columns, but never rows: filter those instead.';

/** The list of tables, and each table's description. */
export function addSchemaResources(scope: Scope, dialect: Dialect, settings: Settings): void {
  const { root, maxBytes } = settings;
  const tables = (caller: Caller) => listTables(dialect, caller);
  // No database tells of these, but the owner's notifyUpdated does.
  const allows = subscriptionGate(dialect, settings, 'Only rows and pages of rows are live.');

  scope.resource(root, {
    name: 'Tables',
    description: TABLES,
    mimeType,
    read: async (_, caller) => tablesDocument(root, await tables(caller), maxBytes),
    allowSubscription: allows && (({ auth }) => allows(auth)),
  });

  scope.resource(`${root}/{table}`, {
    name: 'Table',
    description: "A table's columns, types, comments, enum values, keys and foreign keys.",
    mimeType,
    allowDotSegments: true,
    // Its foreign keys depend on what is seen of the other tables.
    read: async ({ table }, caller) =>
      tableDocument(root, demandTable(await tables(caller), table)),
    list: async (caller) =>
      (await orEmpty(tables(caller))).map(({ name, comment }) => ({
        params: { table: name },
        name,
        description: comment ?? undefined,
      })),
    complete: { table: tableCompleter(dialect) },
    allowSubscription: allows && (({ auth, params }) => allows(auth, params)),
    searchPatterns: true,
    search: async (query, caller) => searchTables(root, await orEmpty(tables(caller)), query),
  });
}

/** Who may subscribe. `whyNotLive` is for a resource of whose changes the database never tells. */
export function subscriptionGate(
  { allowsSubscription }: Dialect,
  { subscriptions }: Settings,
  whyNotLive?: string,
) {
  if (subscriptions === 'any' || whyNotLive === undefined) return allowsSubscription;
  return (_auth: Auth | undefined, _subject?: Subject) => Promise.reject(notLive(whyNotLive));
}

export function tableCompleter(dialect: Dialect): Completer {
  return async (typed, caller) =>
    (await orEmpty(listTables(dialect, caller)))
      .filter(({ name, bareName }) => continues(name, typed) || continues(bareName, typed))
      .map(({ name }) => name);
}

function listTables(dialect: Dialect, caller: Caller) {
  return dialect.session(caller, async (session) => session.tables());
}
