import { isAbsence, notFound, notLive, type Subject, type Warnings } from '@mcp-resources/database';
import { ErrorCode, ResourceError, type WatchContext } from '@mcp-resources/server';
import type { Catalog, Table } from '../catalog/catalog.ts';
import type { Database } from '../database/database.ts';
import type { Driver } from '../database/driver.ts';
import { POOL_USER } from '../database/identity.ts';
import type { Settings } from '../options.ts';
import { SYNTAX } from '../rows/syntax.ts';
import { PostgresSession } from '../session.ts';
import { Batches } from './batches.ts';
import { type Change, parseChange } from './change.ts';
import { Channel, type ChannelEvents } from './channel.ts';
import { type Facts, factsOf, obstacleOf, warnOfObstacles } from './facts.ts';
import { asWritten, type Key } from './keys.ts';
import { Replay } from './replay.ts';
import { Sweep } from './sweep.ts';
import { type Watcher, Watchers } from './watchers.ts';

interface Parts {
  readonly settings: Settings;
  readonly checks: Database;
  /** Finds the table of a watch, which serves all callers. */
  readonly catalog: Catalog;
  readonly listening: Driver;
  /** Where `listening` leads, if the reads go to a standby. */
  readonly primary: Database | undefined;
  readonly warnings: Warnings;
  readonly report: (error: unknown) => void;
}

/** What the watches that start together on one table need to know. */
interface Check {
  readonly table: Table;
  readonly facts: Facts | undefined;
  readonly written: ReadonlyMap<Key, string[]>;
}

/** Tells this process's subscribers of changes. Each replica listens for itself. */
export class Live {
  readonly #parts: Parts;
  readonly #watchers = new Watchers();
  readonly #checks = new Batches<Key | undefined, Check>();
  readonly #sweep = new Sweep((name) => this.#stampOf(name));
  #channel: Channel | undefined;
  #replay: Replay | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async watch(subject: Subject, context: WatchContext): Promise<(() => unknown) | false> {
    const { settings } = this.#parts;
    const { table, facts, written } = await this.#checkWithOthers(subject);
    const obstacle = facts && obstacleOf(facts, settings);
    if (obstacle && settings.subscriptions === 'live')
      throw notLive(`${table.name} is not live. ${obstacle}`);
    if (!facts?.canHaveTriggers) return false;
    const values = subject.key && written.get(subject.key);
    const stop = await this.#add({
      table: facts.root,
      row: values && { columns: table.key, values },
      changed: (change) => this.#tell(change, facts, context),
      missedChanges: context.notify,
    });
    if (!obstacle) {
      context.onStop(this.#sweep.add(table.name, facts.stamp, context.notify));
      return stop;
    }
    // It tells what it hears, as when the triggers come later, but nobody should rely on that.
    context.onStop(stop);
    return false;
  }

  /** The table that a watch takes a name for. */
  tableNamed(name: string): Promise<Table> {
    const { checks, catalog } = this.#parts;
    return checks.as(POOL_USER, (transaction) => catalog.table(transaction, name));
  }

  /** For changes that were heard, but could not be passed on. */
  tellAllLater(): void {
    this.#channel?.resumeLater();
  }

  async #checkWithOthers({ table: name, key }: Subject): Promise<Check> {
    try {
      return await this.#checks.join(name, key, (keys) => this.#check(name, keys));
    } catch (error) {
      // Its message would name tables that the caller may not know.
      if (isAbsence(error)) throw notFound(`Table "${name}" not found.`);
      if (!(error instanceof ResourceError) || error.code !== ErrorCode.InvalidParams) throw error;
      // One bad key fails them all, and it may be another's.
      return this.#check(name, [key]);
    }
  }

  async #stampOf(name: string): Promise<string | undefined> {
    try {
      return (await this.#check(name, [])).facts?.stamp;
    } catch (error) {
      if (isAbsence(error)) return undefined;
      throw error;
    }
  }

  #check(name: string, keys: readonly (Key | undefined)[]): Promise<Check> {
    const { checks, catalog, settings, warnings } = this.#parts;
    return checks.as(POOL_USER, async (transaction) => {
      const table = await catalog.table(transaction, name);
      const found = await factsOf(transaction.query, [table], settings);
      // Since the start, it may have gained a partition or lost its triggers.
      warnOfObstacles([table], found, settings, warnings);
      const facts = found.get(table.id);
      const session = new PostgresSession(transaction, catalog, SYNTAX);
      const rows = facts?.canHaveTriggers ? keys.filter((key) => key !== undefined) : [];
      return { table, facts, written: await asWritten(session, table, rows) };
    });
  }

  async #add(watcher: Watcher): Promise<() => unknown> {
    const remove = this.#watchers.add(watcher);
    const leave = () => {
      remove();
      if (this.#watchers.all.size > 0) return;
      const channel = this.#channel;
      this.#channel = undefined;
      this.#replay?.close();
      return channel?.close();
    };
    this.#channel ??= this.#openChannel();
    await this.#channel.opened.catch((error) => {
      leave();
      throw error;
    });
    return leave;
  }

  #openChannel(): Channel {
    const { listening, primary, checks } = this.#parts;
    const events: ChannelEvents = {
      heard: (payload) => {
        const change = parseChange(payload);
        if (change) for (const watcher of this.#watchers.of(change)) watcher.changed(change);
      },
      resumed: () => {
        for (const watcher of this.#watchers.all) watcher.missedChanges();
      },
      report: this.#parts.report,
    };
    this.#replay = primary && new Replay(primary, checks, events);
    return new Channel(listening, this.#replay ?? events);
  }

  /** Where the tenant of a change is in doubt, nobody is told. The start has said why. */
  #tell(change: Change, facts: Facts, context: WatchContext): void {
    const { as, live } = this.#parts.settings;
    // A change made through the parent does not know of a partition's own policies.
    const isSecured = change.secured || facts.hasRowSecurity;
    if (change.tenantColumn && change.tenantColumn === live?.tenantColumn) {
      if (change.everyone) context.notify();
      else if (change.tenant) context.forTenant(change.tenant).notify();
    } else if (!facts.hasTenantColumn && !(isSecured && (as || facts.bindsPool))) {
      context.notify();
    }
  }
}
