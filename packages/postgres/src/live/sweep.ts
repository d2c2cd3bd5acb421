const PAUSE_MS = 10_000;

/** A watch, and its table's `stamp` when it was last looked at. */
interface Entry {
  stamp: string | undefined;
  readonly tell: () => void;
}

/**
 * Looks at watched tables slowly, for what no trigger tells: a partition comes or goes, a migration
 * makes the table anew, or rows are written where the triggers are missing or disabled.
 */
export class Sweep {
  readonly #stampOf: (table: string) => Promise<string | undefined>;
  readonly #byTable = new Map<string, Set<Entry>>();
  #timer: NodeJS.Timeout | undefined;
  #isRunning = false;

  /** `stampOf` gives `undefined` for a table that has gone. */
  constructor(stampOf: (table: string) => Promise<string | undefined>) {
    this.#stampOf = stampOf;
  }

  /** Calls `tell` whenever the table's stamp has changed, until the function that it gives is called. */
  add(table: string, stamp: string, tell: () => void): () => void {
    const entry = { stamp, tell };
    const entries = this.#byTable.get(table) ?? new Set();
    this.#byTable.set(table, entries.add(entry));
    this.#timer ??= setInterval(() => this.#run(), PAUSE_MS).unref();
    return () => {
      entries.delete(entry);
      if (entries.size === 0) this.#byTable.delete(table);
      if (this.#byTable.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  }

  async #run(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    // After a failure the old stamps stay, so the next round finds the change.
    for (const [table, entries] of this.#byTable) await this.#look(table, entries).catch(() => {});
    this.#isRunning = false;
  }

  async #look(table: string, entries: ReadonlySet<Entry>): Promise<void> {
    // One that joins during the look may have a newer stamp.
    const earlier = [...entries];
    const stamp = await this.#stampOf(table);
    for (const entry of earlier) {
      if (entry.stamp === stamp || !entries.has(entry)) continue;
      entry.stamp = stamp;
      entry.tell();
    }
  }
}
