import type { Completer, Scope } from '@mcp-resources/server';
import { describe } from './catalog/describe.ts';
import { tableDocument, tablesDocument } from './catalog/documents.ts';
import { searchTables } from './catalog/search.ts';
import type { Table } from './catalog/table.ts';
import type { Caller } from './database/database.ts';
import { orEmpty } from './errors.ts';
import type { Live } from './live/live.ts';
import type { Parts } from './parts.ts';
import { continues } from './rows/complete.ts';

const mimeType = 'application/json';

/** The list of tables, and each table's description. */
export function addSchemaResources(scope: Scope, parts: Parts, subscriptions: Live): void {
  const { database, catalog, settings } = parts;
  const { root } = settings;
  // No trigger tells of these, but the owner's notifyUpdated does.
  const gate = settings.as && subscriptions;

  scope.resource(root, {
    name: 'Tables',
    description:
      'Every table and view of the database, with its comment and estimated rows. Start here. A search finds tables and columns, but never rows: filter those instead.',
    mimeType,
    read: async (_, caller) => tablesDocument(root, await listTables(parts, caller)),
    allowSubscription: gate && (({ auth }) => gate.knows(auth)),
  });

  scope.resource(`${root}/{table}`, {
    name: 'Table',
    description: "A table's columns, types, comments, enum values, keys and foreign keys.",
    mimeType,
    allowDotSegments: true,
    read: ({ table: name }, caller) =>
      database.asCaller(caller, async (transaction) => {
        const all = await catalog.list(transaction);
        const [table] = await describe(transaction.query, [catalog.find(all, name)]);
        return tableDocument(root, table as Table, all);
      }),
    list: async (caller) =>
      (await orEmpty(listTables(parts, caller))).map(({ name, comment }) => ({
        params: { table: name },
        name,
        description: comment ?? undefined,
      })),
    complete: { table: tableCompleter(parts) },
    allowSubscription: gate && (({ auth, params }) => gate.allows(auth, params)),
    search: async (query, caller) => {
      const tables = database.asCaller(caller, async (transaction) =>
        describe(transaction.query, await catalog.list(transaction)),
      );
      return searchTables(root, await orEmpty(tables), query);
    },
  });
}

export function tableCompleter(parts: Parts): Completer {
  return async (typed, caller) =>
    (await orEmpty(listTables(parts, caller)))
      .filter(({ name, bareName }) => continues(name, typed) || continues(bareName, typed))
      .map(({ name }) => name);
}

function listTables({ database, catalog }: Parts, caller: Caller) {
  return database.asCaller(caller, (transaction) => catalog.list(transaction));
}
