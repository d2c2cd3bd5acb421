/** What becomes of the item at the head of a line. */
export type Turn =
  | 'served'
  /** Its own line must wait, and the others may go ahead. */
  | 'skipped'
  /** It is next, and nothing may overtake it. */
  | 'blocked';

/** A line for each client. The lines take turns, so that a long one delays no other. */
export class FairQueue<Client, Item> {
  readonly #lines = new Map<Client, Set<Item>>();

  get isEmpty(): boolean {
    return this.#lines.size === 0;
  }

  add(client: Client, item: Item): void {
    this.#lines.set(client, (this.#lines.get(client) ?? new Set<Item>()).add(item));
  }

  delete(client: Client, item: Item): void {
    const line = this.#lines.get(client);
    if (line?.delete(item) && line.size === 0) this.#lines.delete(client);
  }

  /** Offers the head of each line in turn, until none can be served. Tells whether one blocks the rest. */
  serve(offer: (item: Item) => Turn): boolean {
    // A line that is served goes to the back, where this loop comes to it again.
    for (const [client, line] of this.#lines) {
      const [item] = line;
      const turn = offer(item as Item);
      if (turn === 'blocked') return true;
      if (turn === 'skipped') continue;
      line.delete(item as Item);
      this.#lines.delete(client);
      if (line.size > 0) this.#lines.set(client, line);
    }
    return false;
  }
}
