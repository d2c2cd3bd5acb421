import type { Cell, Row } from '@mcp-resources/database';
import type { Connection } from './connection.ts';
import { Code, codeOf, timedOut, whenUnlocked } from './errors.ts';

const MOST_CONNECTIONS = 4;

/** A few connections, which run statements under the time-out. */
export class Pool {
  readonly #connect: () => Connection;
  readonly #timeoutMs: number;
  readonly #idle: Connection[] = [];
  /** Each is called when a place is handed to it. */
  readonly #waiting = new Set<() => void>();
  #busy = 0;
  #isClosed = false;

  constructor(connect: () => Connection, timeoutMs: number) {
    this.#connect = connect;
    this.#timeoutMs = timeoutMs;
  }

  async all(sql: string, values: readonly Cell[], cancel?: AbortSignal): Promise<Row[]> {
    cancel?.throwIfAborted();
    const timeoutMs = this.#timeoutMs;
    const controller = new AbortController();
    const { signal } = controller;
    const onCancel = () => controller.abort(cancel?.reason);
    const timer = setTimeout(() => controller.abort(timedOut()), timeoutMs);
    cancel?.addEventListener('abort', onCancel);
    let failure: unknown;
    try {
      await this.#enter(signal);
      return await this.#using((connection) => {
        const attempt = () =>
          connection.all(sql, values, signal).catch((error) => {
            if (!signal.aborted) failure = error;
            throw error;
          });
        return whenUnlocked(attempt, timeoutMs, { signal });
      });
    } catch (error) {
      // A time-out that was spent waiting for a writer says so.
      if (codeOf(failure) === Code.busy && !cancel?.aborted) throw failure;
      throw signal.aborted ? signal.reason : error;
    } finally {
      clearTimeout(timer);
      cancel?.removeEventListener('abort', onCancel);
    }
  }

  /** Those in use are closed as their statements end. */
  close(): void {
    this.#isClosed = true;
    for (const connection of this.#idle.splice(0)) connection.close();
  }

  async #enter(signal: AbortSignal): Promise<void> {
    if (this.#busy < MOST_CONNECTIONS) return void this.#busy++;
    await new Promise<void>((resolve, reject) => {
      this.#waiting.add(resolve);
      signal.addEventListener(
        'abort',
        () => this.#waiting.delete(resolve) && reject(signal.reason),
      );
    });
  }

  async #using<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    let connection: Connection | undefined;
    let isSound = true;
    try {
      connection = this.#idle.pop() ?? this.#connect();
      return await work(connection);
    } catch (error) {
      // A statement that was locked out stays active, and an interrupt would then never wear off.
      isSound = codeOf(error) === Code.error;
      throw error;
    } finally {
      if (connection && isSound && !this.#isClosed) this.#idle.push(connection);
      else connection?.close();
      const [next] = this.#waiting;
      if (next && this.#waiting.delete(next)) next();
      else this.#busy--;
    }
  }
}
