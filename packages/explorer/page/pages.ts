import { request } from './client.ts';

interface Taking<Item> {
  test?(item: Item): boolean;
  signal?: AbortSignal;
  /** Gets what has been found so far, whenever another page has to be fetched. */
  onWait?(found: Item[]): void;
}

/** One of the server's lists, fetched only as far as it is looked at. */
export class Pages<Item> {
  readonly items: Item[] = [];
  #isComplete = false;
  #cursor: string | undefined;

  constructor(
    private readonly method: string,
    private readonly field: string,
  ) {}

  /** The first `count` items that pass the test, or as many as there are. Call it one at a time. */
  async take(
    count: number,
    { test = () => true, signal, onWait }: Taking<Item> = {},
  ): Promise<Item[]> {
    const found: Item[] = [];
    for (let index = 0; found.length < count; ) {
      const item = this.items[index];
      if (item !== undefined) {
        if (test(item)) found.push(item);
        index++;
      } else if (this.#isComplete || signal?.aborted) break;
      else {
        onWait?.(found);
        await this.#fetchPage();
      }
    }
    return found;
  }

  async #fetchPage(): Promise<void> {
    const page = await request<Record<string, Item[]> & { nextCursor?: string }>(this.method, {
      cursor: this.#cursor,
    });
    for (const item of page[this.field] ?? []) this.items.push(item);
    this.#cursor = page.nextCursor;
    this.#isComplete = typeof page.nextCursor !== 'string';
  }
}
