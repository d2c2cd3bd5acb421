import { type Stats, statSync } from 'node:fs';
import type { Settings } from '@mcp-resources/database';
import type { Catalog, Snapshot } from './catalog.ts';
import { QuickConnection, ThreadConnection } from './connection.ts';
import { unreadable } from './errors.ts';
import { Pool } from './pool.ts';
import { ProcessConnection } from './process-connection.ts';
import { schemaText } from './schema.ts';

/** The file as it was opened. It serves until the file is replaced or its schema changes. */
export class OpenFile {
  readonly quick: QuickConnection;
  readonly threads: Pool;
  readonly processes: Pool;
  readonly snapshot: Snapshot;
  /** Counts the commits of other connections that `look` has seen. */
  changes = 0;
  readonly #path: string;
  readonly #schema: string;
  #stats: Stats;
  #version: unknown;

  constructor(path: string, catalog: Catalog, { timeoutMs }: Settings) {
    this.#path = path;
    this.#stats = statsOf(path);
    this.quick = new QuickConnection(path);
    this.threads = new Pool(() => new ThreadConnection(path), timeoutMs);
    this.processes = new Pool(() => new ProcessConnection(path), timeoutMs);
    try {
      [this.#schema, this.#version, this.snapshot] = this.quick.inTransaction(() => {
        const schema = schemaText(this.quick);
        return [schema, this.#dataVersion(), catalog.read(this.quick, schema)] as const;
      });
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Whether it is still the same file, with the same schema. */
  look(): boolean {
    const [before, now] = [this.#stats, statsOf(this.#path)];
    if (now.ino !== before.ino || now.dev !== before.dev) return false;
    const version = this.#dataVersion();
    // Bytes that changed with no commit were copied over it, and what SQLite has cached is stale.
    if (version === this.#version) return now.mtimeMs === before.mtimeMs;
    if (schemaText(this.quick) !== this.#schema) return false;
    this.#stats = statsOf(this.#path);
    this.#version = version;
    this.changes++;
    return this.#stats.ino === before.ino;
  }

  close(): void {
    this.quick.close();
    this.threads.close();
    this.processes.close();
  }

  #dataVersion(): unknown {
    return this.quick.first('pragma data_version')?.[0];
  }
}

function statsOf(path: string): Stats {
  try {
    const stats = statSync(path);
    if (stats.isFile()) return stats;
    throw new Error('It is not a file');
  } catch (error) {
    throw unreadable(error);
  }
}
