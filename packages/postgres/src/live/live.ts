import type { Auth, WatchContext } from '@mcp-resources/server';
import { Catalog } from '../catalog/catalog.ts';
import type { Table } from '../catalog/table.ts';
import type { Query } from '../database/driver.ts';
import { AwayError, isNotFound, NoIdentityError } from '../errors.ts';
import type { Parts } from '../parts.ts';
import { keyValues } from '../rows/key.ts';
import { Statement } from '../rows/statement.ts';
import { type Change, parseChange } from './change.ts';
import { Channel } from './channel.ts';
import { canHaveTriggers, type Facts, factsOf } from './facts.ts';
import { type Watcher, Watchers } from './watchers.ts';

/** A row, or without a key a table and its lists. */
export interface Subject {
  readonly table: string;
  readonly key?: readonly string[];
}

/** Tells this process's subscribers of changes. Each replica listens for itself. */
export class Live {
  readonly #parts: Parts;
  /** A watch serves all callers, so with `as` it finds its table whatever the pool's user may read. */
  readonly #poolCatalog: Catalog;
  readonly #watchers = new Watchers();
  readonly #lookUps = new Map<string, Promise<Table | undefined>>();
  #channel: Channel | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#poolCatalog = parts.settings.as
      ? new Catalog({ tables: 'all', ignorePrivileges: true })
      : parts.catalog;
  }

  async watch(
    { table: name, key }: Subject,
    context: WatchContext,
  ): Promise<(() => unknown) | undefined> {
    const { database, settings } = this.#parts;
    const watcher = await database.as(
      [],
      async (transaction): Promise<Watcher | undefined> => {
        const { query } = transaction;
        const table = await this.#poolCatalog.table(transaction, name);
        const [facts] = await factsOf(query, [table], settings.live?.tenantColumn);
        if (!facts || !canHaveTriggers(table)) return undefined;
        return {
          table: facts.root,
          row: key && { columns: table.key, values: await asWritten(query, table, key) },
          changed: (change) => this.#tell(change, facts, context),
          missedChanges: context.notify,
        };
      },
      context.signal,
    );
    return watcher && this.#add(watcher);
  }

  /** Whether `as` gives a caller a whole identity. */
  async knows(auth: Auth | undefined): Promise<boolean> {
    try {
      await this.#parts.database.identify(auth);
      return true;
    } catch (error) {
      if (error instanceof NoIdentityError) return false;
      throw error;
    }
  }

  /** Whether a caller's role may read the subject, and takes its name for the table that is watched. */
  async allows(auth: Auth | undefined, { table: name, key }: Subject): Promise<boolean> {
    const { database, catalog } = this.#parts;
    try {
      const identity = await database.identify(auth);
      // One change asks for all its subscribers at once, and those with one identity share the answer.
      const id = JSON.stringify([identity, name]);
      const lookUp = async () => {
        const own = await database.as(identity, (transaction) => catalog.table(transaction, name));
        const watched = await database.as([], (transaction) =>
          this.#poolCatalog.table(transaction, name),
        );
        return own.oid === watched.oid ? own : undefined;
      };
      if (!this.#lookUps.has(id))
        this.#lookUps.set(
          id,
          lookUp().finally(() => this.#lookUps.delete(id)),
        );
      const table = await this.#lookUps.get(id);
      return table !== undefined && (!key || table.key.length > 0);
    } catch (error) {
      if (error instanceof NoIdentityError || isNotFound(error)) return false;
      // This may have cost a subscriber its notification.
      if (error instanceof AwayError) this.#channel?.resumeLater();
      throw error;
    }
  }

  async #add(watcher: Watcher): Promise<() => unknown> {
    const remove = this.#watchers.add(watcher);
    const leave = () => {
      remove();
      if (this.#watchers.all.size > 0) return;
      const channel = this.#channel;
      this.#channel = undefined;
      return channel?.close();
    };
    this.#channel ??= new Channel(this.#parts.listening, {
      heard: (payload) => {
        const change = parseChange(payload);
        if (change) for (const watcher of this.#watchers.of(change)) watcher.changed(change);
      },
      resumed: () => {
        for (const watcher of this.#watchers.all) watcher.missedChanges();
      },
      report: this.#parts.report,
    });
    await this.#channel.opened.catch((error) => {
      leave();
      throw error;
    });
    return leave;
  }

  /** Where the tenant of a change is in doubt, nobody is told. The start has said why. */
  #tell(change: Change, facts: Facts, context: WatchContext): void {
    const { as, live } = this.#parts.settings;
    // A change made through the parent does not know of a partition's own policies.
    const isSecured = change.secured || facts.hasRowSecurity;
    if (change.tenantColumn && change.tenantColumn === live?.tenantColumn) {
      if (change.everyone) context.notify();
      else if (change.tenant) context.forTenant?.(change.tenant).notify();
    } else if (!facts.hasTenantColumn && !(isSecured && (as || facts.bindsPool))) {
      context.notify();
    }
  }
}

/** A key as the triggers write it: `007` as `7`, a time in UTC, a uuid in lower case. */
async function asWritten(query: Query, table: Table, key: readonly string[]): Promise<string[]> {
  const statement = new Statement();
  const casts = keyValues(table, key).map(([column, value]) => {
    const type = 'SE'.includes(column.category) ? 'text' : column.baseType;
    return `${statement.bind(value, column)}::${type}::text`;
  });
  const [row = []] = await statement.run(query, `select ${casts}`);
  return row.map(String);
}
