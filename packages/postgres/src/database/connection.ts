import { AwayError } from '../errors.ts';
import { cancelStatement } from './cancel.ts';
import type { Query, Row } from './driver.ts';
import type { Pool, PoolClient } from './pool-driver.ts';
import { sqlState } from './sql-errors.ts';

const AS_TEXT = { getTypeParser: () => String };
/** The database's own time-out should come first, since it says more. */
const GRACE_MS = 1000;
/** The states of a lost connection, and of a database that is stopping. */
const AWAY = /^(08|57P|25P03)/;

const ignore = () => {};

/** A client out of the pool. It goes back only if it is known to be outside any transaction. */
export class Connection {
  readonly client: PoolClient;
  readonly #patienceMs: number;
  readonly #signal: AbortSignal | undefined;
  #isRunning = false;
  isReleased = false;

  private constructor(client: PoolClient, timeoutMs: number, signal: AbortSignal | undefined) {
    this.client = client;
    this.#patienceMs = Math.min(timeoutMs + GRACE_MS, 2 ** 31 - 1);
    this.#signal = signal;
    // The pool does not listen while a client is out, and the query fails with the same error.
    client.on('error', ignore);
  }

  static async take(pool: Pool, timeoutMs: number, signal?: AbortSignal): Promise<Connection> {
    signal?.throwIfAborted();
    const coming = pool.connect();
    try {
      return new Connection(await within(timeoutMs, coming, signal), timeoutMs, signal);
    } catch (error) {
      coming.then((client) => client.release(), ignore);
      throw signal?.aborted ? error : new AwayError(error);
    }
  }

  readonly query: Query = async (text, values) => {
    this.#signal?.throwIfAborted();
    const config = { text, values, rowMode: 'array', types: AS_TEXT };
    this.#isRunning = true;
    try {
      const { rows } = await within(this.#patienceMs, this.client.query(config), this.#signal);
      this.#isRunning = false;
      return rows as Row[];
    } catch (error) {
      if (this.#signal?.aborted) throw error;
      const state = sqlState(error);
      this.#isRunning = state === undefined;
      throw state === undefined || AWAY.test(state) ? new AwayError(error) : error;
    }
  };

  /** Ends the transaction, and lets go of the client. It never rejects. */
  async rollBack(): Promise<void> {
    // A cancellation may arrive late, so the connection must not get another user.
    if (this.#isRunning) return void cancelStatement(this.client).then(() => this.destroy());
    try {
      await within(this.#patienceMs, this.client.query({ text: 'rollback' }));
    } catch {
      return this.destroy();
    }
    this.isReleased = true;
    this.client.off('error', ignore);
    this.client.release();
  }

  destroy(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.client.release(true);
  }
}

/** Stops waiting when the time is up or the signal aborts. */
function within<T>(ms: number, promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const settle =
      <Value>(finish: (value: Value) => void) =>
      (value: Value) => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        finish(value);
      };
    const fail = settle(reject);
    const abort = () => fail(signal?.reason);
    const timer = setTimeout(() => fail(new Error(`no connection or answer in ${ms} ms`)), ms);
    signal?.addEventListener('abort', abort);
    promise.then(settle(resolve), fail);
  });
}
