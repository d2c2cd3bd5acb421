import {
  type Table as AnyTable,
  demandTable,
  qualifiedName,
  toTables,
} from '@mcp-resources/database';
import type { Transaction } from '../database/database.ts';
import type { Actor } from '../database/identity.ts';
import { fingerprintsSql } from './catalog-sql.ts';
import { type Relation, readRelations, type Selection, withAllBehind } from './relations.ts';
import type { Column } from './types.ts';

export type Table = AnyTable<Column>;

/** What one look at the catalogue showed to one role. */
interface Snapshot {
  readonly tables: readonly Table[];
  /** By exact names only. What a loose spelling means can change with any other table. */
  readonly byName: ReadonlyMap<string, Table>;
  readonly relations: ReadonlyMap<string, Relation>;
}

/** Picks what an actor may see. */
type Show = (relations: Snapshot['relations'], actor: Actor) => Table[];

/** In the snapshots of all roles together. */
const MOST_RELATIONS_KEPT = 20_000;

const ignore = () => {};

/** The tables that are served, as the actor of a transaction sees them. */
export class Catalog {
  readonly #selection: Selection;
  readonly #show: Show;
  readonly #snapshots = new Map<string, Snapshot>();
  readonly #looks = new Map<string, Promise<Snapshot>>();

  constructor(selection: Selection, show: Show) {
    this.#selection = selection;
    this.#show = show;
  }

  async tables(transaction: Transaction): Promise<readonly Table[]> {
    return (await this.#look(transaction)).tables;
  }

  /** A look costs far more than reading a row, so another is taken only after the table has changed. */
  async table(transaction: Transaction, name: string): Promise<Table> {
    const key = keyOf(transaction.actor);
    if (!this.#snapshots.get(key)?.byName.has(name)) await this.#looks.get(key)?.catch(ignore);
    const snapshot = this.#snapshots.get(key);
    const known = snapshot?.byName.get(name);
    if (snapshot && known && (await isCurrent(transaction, snapshot, known))) return known;
    return demandTable(await this.tables(transaction), name);
  }

  /** A look that is under way may have missed a change, so all who come during it share the next. */
  async #look(transaction: Transaction): Promise<Snapshot> {
    const key = keyOf(transaction.actor);
    if (this.#looks.has(key)) await this.#looks.get(key)?.catch(ignore);
    const next = this.#looks.get(key);
    // It fails if the request that took it is cancelled.
    if (next) return next.catch(() => this.#look(transaction));

    const look = this.#read(transaction).finally(() => this.#looks.delete(key));
    this.#looks.set(key, look);
    return look;
  }

  async #read({ query, actor }: Transaction): Promise<Snapshot> {
    const all = await readRelations(query, this.#selection);
    const relations = new Map(all.map((relation) => [relation.id, relation]));
    const tables = this.#show(relations, actor);
    const byName = new Map([
      ...tables.map((table) => [qualifiedName(table), table] as const),
      ...tables.map((table) => [table.name, table] as const),
    ]);
    const snapshot = { tables, byName, relations };
    this.#keep(keyOf(actor), snapshot);
    return snapshot;
  }

  #keep(key: string, snapshot: Snapshot): void {
    this.#snapshots.delete(key);
    let room = MOST_RELATIONS_KEPT - snapshot.relations.size;
    for (const [other, { relations }] of [...this.#snapshots].reverse()) {
      room -= relations.size + 1;
      if (room < 0) this.#snapshots.delete(other);
    }
    this.#snapshots.set(key, snapshot);
  }
}

/** Every table in every schema, with nothing hidden. No caller may be shown its answers or errors. */
export function catalogOfEverything(): Catalog {
  return new Catalog({ tables: undefined, withAll: true }, (relations) =>
    toTables(new Map([...relations.values()].map((one) => [one, one.columns]))),
  );
}

/** Actors with one key see the same tables. */
function keyOf({ role, reach, settings }: Actor): string {
  const path = settings.find(([name]) => name.toLowerCase() === 'search_path');
  return JSON.stringify([role, reach, path]);
}

/** What is hidden also changes with the views and parents behind a table. */
async function isCurrent({ query }: Transaction, { relations }: Snapshot, { id }: Table) {
  const all = withAllBehind(relations.get(id) as Relation, relations);
  const arePlain = all.every(({ kind, security }) => !kind.endsWith('view') && security === 'off');
  const rows = await query(fingerprintsSql(arePlain), [`{${all.map(({ id }) => id)}}`]);
  const current = new Set(rows.map(([fingerprint]) => fingerprint));
  return all.every(({ fingerprint }) => current.has(fingerprint));
}
