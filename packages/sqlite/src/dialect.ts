import {
  type Caller,
  type Dialect,
  demandTable,
  type Session,
  type Settings,
  type Subject,
} from '@mcp-resources/database';
import { ErrorCode, ResourceError, type WatchContext } from '@mcp-resources/server';
import type { Catalog } from './catalog.ts';
import { Code, codeOf, explain, whenUnlocked } from './errors.ts';
import { OpenFile } from './file.ts';
import { explainQueryError } from './query-errors.ts';
import type { Column } from './schema.ts';

const POLL_MS = 100;
const MOST_ATTEMPTS = 5;

/** Reads one path, whatever file is there at the time. */
export class SqliteDialect implements Dialect<Column> {
  readonly name = 'SQLite';
  readonly #path: string;
  readonly #catalog: Catalog;
  readonly #settings: Settings;
  readonly #watchers = new Set<WatchContext>();
  #file: OpenFile | undefined;
  /** The next look at the file, which all who ask before it share. */
  #looking: Promise<OpenFile> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(path: string, catalog: Catalog, settings: Settings) {
    this.#path = path;
    this.#catalog = catalog;
    this.#settings = settings;
  }

  /**
   * No lock is held between statements, so a look before the work would prove nothing. The file is
   * looked at afterwards, and work that was done on an old schema is thrown away.
   */
  async session<T>(caller: Caller, work: (session: Session<Column>) => Promise<T>): Promise<T> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const file = this.#file ?? (await this.#look());
      let result: T;
      try {
        result = await work(this.#sessionOn(file, caller));
      } catch (error) {
        if (caller.signal?.aborted || codeOf(error) === Code.busy || (await this.#look()) === file)
          throw explain(error);
        continue;
      }
      if ((await this.#look()) === file) return result;
    }
    throw new ResourceError('The database file keeps changing. Try again shortly.', {
      code: ErrorCode.Unavailable,
    });
  }

  /** SQLite says only that something has changed, so every subscriber is told. */
  readonly watch = async (_: Subject, context: WatchContext) => {
    const file = await this.#look().catch(() => undefined);
    this.#watchers.add(context);
    if (this.#watchers.size === 1) this.#poll(file);
    return () => {
      this.#watchers.delete(context);
      if (this.#watchers.size === 0) clearInterval(this.#timer);
    };
  };

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#drop();
  }

  #poll(start: OpenFile | undefined): void {
    let seen = { file: start, changes: start?.changes };
    this.#timer = setInterval(() => {
      try {
        this.#current();
      } catch (error) {
        if (codeOf(error) === Code.busy) return;
      }
      const now = { file: this.#file, changes: this.#file?.changes };
      if (now.file === seen.file && now.changes === seen.changes) return;
      seen = now;
      for (const { notify } of this.#watchers) notify();
    }, POLL_MS).unref();
  }

  #look(): Promise<OpenFile> {
    this.#looking ??= Promise.resolve().then(() => {
      this.#looking = undefined;
      return whenUnlocked(() => this.#current(), this.#settings.timeoutMs).catch((error) => {
        throw explain(error);
      });
    });
    return this.#looking;
  }

  #current(): OpenFile {
    if (this.#isClosed) throw new ResourceError('The database is no longer served.');
    try {
      if (this.#file?.look()) return this.#file;
    } catch (error) {
      if (codeOf(error) === Code.busy) throw error;
    }
    this.#drop();
    this.#file = new OpenFile(this.#path, this.#catalog, this.#settings);
    return this.#file;
  }

  #drop(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  /** A signal is made when it is first read, which a row by key seldom needs. */
  #sessionOn(file: OpenFile, caller: Caller): Session<Column> {
    const { quick, threads, processes, snapshot } = file;
    const { tables, byName, syntax, results } = snapshot;
    return {
      syntax,
      tables: () => tables,
      table: (name) => byName.get(name) ?? demandTable(tables, name),
      query: async (text, values, key) => {
        // A key with no type is compared row by row.
        if (!key?.every(({ affinity }) => affinity !== 'none'))
          return threads.all(text, values, caller.signal);
        const first = () => quick.first(text, values);
        const row = await whenUnlocked(first, this.#settings.timeoutMs, caller);
        return row ? [row] : [];
      },
      results,
      runChecked: (text) =>
        processes.all(text, [], caller.signal).catch((error) => {
          throw explainQueryError(error);
        }),
    };
  }
}
