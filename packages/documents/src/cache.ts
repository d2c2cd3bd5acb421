import type { DiskCache } from './disk-cache.ts';
import { MIB } from './options.ts';

const MOST_BYTES = 64 * MIB;
/** What an entry costs beside its value. */
const ENTRY_BYTES = 1024;

/** The values last used, in memory, in front of those on disk. */
export class Cache<Value> {
  /** In the order of their last use. */
  readonly #values = new Map<string, Value>();
  readonly #disk: DiskCache | undefined;
  readonly #sizeOf: (value: Value) => number;
  #size = 0;

  constructor(disk: DiskCache | undefined, sizeOf: (value: Value) => number) {
    this.#disk = disk;
    this.#sizeOf = (value) => ENTRY_BYTES + sizeOf(value);
  }

  get(key: string): Value | undefined {
    const value = this.#values.get(key) ?? (this.#disk?.read(key) as Value | undefined);
    if (value !== undefined) this.#keep(key, value);
    return value;
  }

  async set(key: string, value: Value, { inMemoryOnly = false } = {}): Promise<void> {
    this.#keep(key, value);
    if (!inMemoryOnly) await this.#disk?.write(key, value);
  }

  #keep(key: string, value: Value): void {
    this.#drop(key);
    this.#size += this.#sizeOf(value);
    for (const oldest of this.#values.keys()) {
      if (this.#size <= MOST_BYTES) break;
      this.#drop(oldest);
    }
    this.#values.set(key, value);
  }

  #drop(key: string): void {
    const value = this.#values.get(key);
    if (value !== undefined) this.#size -= this.#sizeOf(value);
    this.#values.delete(key);
  }
}
