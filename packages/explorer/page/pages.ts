import { request, Unavailable } from './client.ts';

/** How long the server may take over one page. */
const PAGE_MS = 30_000;

type PageEnd = { nextCursor?: string; _meta?: { 'mcp-resources/failed'?: string[] } };

interface Taking<Item> {
  test?(item: Item): boolean;
  signal?: AbortSignal;
  /** Gets what has been found so far, whenever another page has to be fetched. */
  onWait?(found: Item[]): void;
}

/** One of the server's lists, fetched only as far as it is looked at. */
export class Pages<Item> {
  readonly items: Item[] = [];
  /** The sources that the server could not list. */
  readonly failed = new Set<string>();
  #isComplete = false;
  #cursor: string | undefined;
  #hasStartedOver = false;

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
    const signal = AbortSignal.timeout(PAGE_MS);
    const page = await request<Record<string, Item[]> & PageEnd>(
      this.method,
      { cursor: this.#cursor },
      { signal },
    ).catch((error) => {
      throw signal.aborted
        ? new Unavailable('The list took too long.')
        : this.#startOverAfter(error);
    });
    for (const item of page[this.field] ?? []) this.items.push(item);
    for (const name of page._meta?.['mcp-resources/failed'] ?? []) this.failed.add(name);
    this.#cursor = page.nextCursor;
    this.#isComplete = typeof page.nextCursor !== 'string';
  }

  /** A cursor may have gone stale, so after the first that is refused the list is worth another try. */
  #startOverAfter(error: Error): Error {
    if (error instanceof Unavailable || this.#cursor === undefined || this.#hasStartedOver)
      return error;
    this.#hasStartedOver = true;
    this.#cursor = undefined;
    this.items.length = 0;
    return new Unavailable(error.message);
  }
}
