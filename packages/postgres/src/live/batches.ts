type Work<Item, Result> = (items: readonly Item[]) => Promise<Result>;

/** Does some work for many at once: all who ask under one key while it runs share the next run. */
export class Batches<Item, Result> {
  readonly #last = new Map<string, { items: Item[]; hasBegun: boolean; result: Promise<Result> }>();

  /** `work` is that of the first to join. */
  join(key: string, item: Item, work: Work<Item, Result>): Promise<Result> {
    const last = this.#last.get(key);
    if (last && !last.hasBegun) {
      last.items.push(item);
      return last.result;
    }
    const run = async () => {
      await (last?.result.catch(() => {}) ?? new Promise(setImmediate));
      batch.hasBegun = true;
      try {
        return await work(batch.items);
      } finally {
        if (this.#last.get(key) === batch) this.#last.delete(key);
      }
    };
    const batch: NonNullable<typeof last> = { items: [item], hasBegun: false, result: run() };
    this.#last.set(key, batch);
    return batch.result;
  }
}
