import { isAbsence, type Subject } from '@mcp-resources/database';
import type { Auth } from '@mcp-resources/server';
import type { Catalog, Table } from '../catalog/catalog.ts';
import type { Database } from '../database/database.ts';
import type { Actor } from '../database/identity.ts';
import { AwayError } from '../errors.ts';
import { Batches } from './batches.ts';
import type { Live } from './live.ts';

interface Parts {
  readonly checks: Database;
  readonly catalog: Catalog;
  readonly actorOf: (auth: Auth | undefined) => Promise<Actor>;
  readonly live: Live;
}

/** Who may hear of what. It is asked on subscribing, and before each notification. */
export class Permissions {
  readonly #parts: Parts;
  readonly #lookUps = new Batches<undefined, Table | undefined>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Whether a caller has a whole identity, and may read the subject. */
  async allows(auth: Auth | undefined, subject?: Subject): Promise<boolean> {
    try {
      const actor = await this.#parts.actorOf(auth);
      if (!subject) return true;
      const { table: name, key } = subject;
      // One change asks for all its subscribers at once, and those with one identity share the answer.
      const table = await this.#lookUps.join(JSON.stringify([actor, name]), undefined, () =>
        this.#lookUp(actor, name),
      );
      return table !== undefined && (!key || table.key.length > 0);
    } catch (error) {
      if (isAbsence(error)) return false;
      // This may have cost a subscriber its notification.
      if (error instanceof AwayError) this.#parts.live.tellAllLater();
      throw error;
    }
  }

  /** The table, if the caller takes its name for the one that would be watched. */
  async #lookUp(actor: Actor, name: string): Promise<Table | undefined> {
    const { checks, catalog, live } = this.#parts;
    const own = await checks.as(actor, (transaction) => catalog.table(transaction, name));
    return own.id === (await live.tableNamed(name)).id ? own : undefined;
  }
}
