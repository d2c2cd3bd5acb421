import type { Column } from '../catalog/types.ts';
import type { Change } from './change.ts';

/** A watch on one row, or on a list of a table's rows. */
export interface Watcher {
  /** As in a `Change`. */
  readonly table: string;
  /** The key's columns, and their values as the database writes them. Absent for a list. */
  readonly row?: { readonly columns: readonly Column[]; readonly values: readonly string[] };
  changed(change: Change): void;
  missedChanges(): void;
}

/** The watchers of one table that share a key's columns, which only a migration makes differ. */
interface Group {
  readonly columns: readonly Column[];
  readonly byKey: Map<string, Set<Watcher>>;
}

/** Finds the watchers of a change without a scan. */
export class Watchers {
  readonly all = new Set<Watcher>();
  readonly #tables = new Map<string, Map<string, Group>>();

  /** Gives the function that removes it. */
  add(watcher: Watcher): () => void {
    const { table, row: { columns, values } = { columns: [], values: [] } } = watcher;
    const shape = JSON.stringify(columns.map(({ name }) => name));
    const key = keyOf(columns, values);
    const groups = this.#tables.get(table) ?? new Map<string, Group>();
    const group = groups.get(shape) ?? { columns, byKey: new Map<string, Set<Watcher>>() };
    const peers = group.byKey.get(key) ?? new Set();
    this.#tables.set(table, groups.set(shape, group));
    group.byKey.set(key, peers.add(watcher));
    this.all.add(watcher);

    return () => {
      this.all.delete(watcher);
      peers.delete(watcher);
      if (peers.size === 0) group.byKey.delete(key);
      if (group.byKey.size === 0) groups.delete(shape);
      if (groups.size === 0) this.#tables.delete(table);
    };
  }

  of({ table, keyColumns, keys }: Change): Watcher[] {
    return [...(this.#tables.get(table) ?? [])].flatMap(([shape, { columns, byKey }]) => {
      const isExact = keys && columns.length > 0 && shape === JSON.stringify(keyColumns);
      const sets = isExact
        ? keys.map((values) => byKey.get(keyOf(columns, values)))
        : byKey.values();
      return [...sets].flatMap((watchers) => [...(watchers ?? [])]);
    });
  }
}

/** One string for all spellings of a key that the database takes as equal. */
function keyOf(columns: readonly Column[], values: readonly string[]): string {
  return JSON.stringify(columns.map((column, index) => oneSpelling(column, values[index] ?? '')));
}

function oneSpelling({ category, element }: Column, value: string): string {
  // Equal values of these can differ in too many ways, so they do not tell rows apart.
  if ('ACRT'.includes(category) || element === 'jsonb') return '';
  if (element === 'numeric' && value.includes('.')) return value.replace(/\.0*$|(?<=[1-9])0+$/, '');
  if (element === 'citext') return value.toLowerCase();
  return element === 'bpchar' ? value.trimEnd() : value;
}
