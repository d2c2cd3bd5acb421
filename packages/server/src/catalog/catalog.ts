import type { Auth, Visibility } from '../auth.ts';

/** A registered resource, tool or prompt. */
export interface Registered {
  /** Its template or name, which is the same on every replica. */
  readonly key: string;
  /** Present when it has an access rule. */
  readonly visibleTo: Visibility | undefined;
}

export interface Place<Entry> {
  readonly entry: Entry;
  readonly rank: number;
  /** How often the key was registered before, which tells a cursor's entry from its successor. */
  readonly generation: number;
}

const REMEMBERED_REMOVALS = 10_000;

/** Entries in registration order, where a walk can resume after any of them, even a removed one. */
export class Catalog<Entry extends Registered> {
  readonly #ordered: Place<Entry>[] = [];
  readonly #byKey = new Map<string, Place<Entry>>();
  readonly #removed = new Map<string, Place<Registered>>();
  #added = 0;
  #guarded = 0;

  get size(): number {
    return this.#ordered.length;
  }

  get everUsed(): boolean {
    return this.#added > 0;
  }

  /** Whether any entry has an access rule. */
  get guarded(): boolean {
    return this.#guarded > 0;
  }

  get(key: string): Entry | undefined {
    return this.#byKey.get(key)?.entry;
  }

  /** The entry, if the caller may know of it. */
  async getVisible(key: string, auth: Auth | undefined): Promise<Entry | undefined> {
    const entry = this.get(key);
    return (await entry?.visibleTo?.(auth)) === false ? undefined : entry;
  }

  add(entry: Entry): void {
    const generation = (this.#removed.get(entry.key)?.generation ?? -1) + 1;
    const place = { entry, rank: ++this.#added, generation };
    this.#ordered.push(place);
    this.#byKey.set(entry.key, place);
    if (entry.visibleTo) this.#guarded++;
  }

  remove(key: string): Entry | undefined {
    const place = this.#byKey.get(key);
    if (!place) return undefined;
    const { visibleTo } = place.entry;
    this.#ordered.splice(this.#indexFrom(place.rank), 1);
    this.#byKey.delete(key);
    if (visibleTo) this.#guarded--;

    this.#removed.delete(key);
    this.#removed.set(key, { ...place, entry: { key, visibleTo } });
    if (this.#removed.size > REMEMBERED_REMOVALS) {
      this.#removed.delete(this.#removed.keys().next().value as string);
    }
    return place.entry;
  }

  /** Where the entry that a cursor names is, or was. */
  locate(key: string, generation: number): Place<Registered> | undefined {
    const current = this.#byKey.get(key);
    const former = this.#removed.get(key);
    return current && (current.generation <= generation || !former) ? current : former;
  }

  /** The first entry of that rank or later. */
  from(rank: number): Place<Entry> | undefined {
    return this.#ordered[this.#indexFrom(rank)];
  }

  #indexFrom(rank: number): number {
    let low = 0;
    let high = this.#ordered.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#ordered[middle] as Place<Entry>).rank < rank) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
