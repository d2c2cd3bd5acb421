/** The part of a `pg` pool that is used. */
export interface Pool {
  connect(): Promise<PoolClient>;
  on(event: 'error', listener: (error: Error) => void): unknown;
  off(event: 'error', listener: (error: Error) => void): unknown;
  readonly options?: { readonly max?: number | undefined } | undefined;
  readonly totalCount?: number | undefined;
  readonly idleCount?: number | undefined;
}

/** The part of a `pg` pool's client that is used. */
export interface PoolClient {
  query(config: string | { text: string }): Promise<{ rows: unknown[] }>;
  release(destroy?: boolean): void;
  on(event: 'error', listener: (error: Error) => void): unknown;
  on(event: 'notification', listener: (message: { payload?: string | undefined }) => void): unknown;
  off(event: 'error', listener: (error: Error) => void): unknown;
}

/** At most so many of a pool's connections, so that one kind of work cannot take them all. */
export class Share {
  readonly #pool: Pool;
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(pool: Pool, size = Infinity) {
    this.#pool = pool;
    this.#free = size;
  }

  /** Whether a request for a connection would have to wait for another's to come back. */
  get isFull(): boolean {
    const { totalCount = 0, idleCount = 0, options } = this.#pool;
    return this.#free === 0 || totalCount - idleCount >= (options?.max ?? Infinity);
  }

  async connect(): Promise<PoolClient> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      return await this.#pool.connect();
    } catch (error) {
      this.#passOn();
      throw error;
    }
  }

  release(client: PoolClient, destroy = false): void {
    client.release(destroy);
    this.#passOn();
  }

  #passOn(): void {
    const [next] = this.#waiting;
    if (!next) return void this.#free++;
    this.#waiting.delete(next);
    next();
  }
}
