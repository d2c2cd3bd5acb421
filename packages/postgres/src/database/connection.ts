import { AWAY, AwayError, sqlState } from '../errors.ts';
import { cancelStatement } from './cancel.ts';
import type { Query, Row } from './driver.ts';
import { Patience } from './patience.ts';
import type { PoolClient, Share } from './pool.ts';

const AS_TEXT = { getTypeParser: () => String };
/** The database's own time-out should come first, since it says more. */
const GRACE_MS = 1000;

const ignore = () => {};

/** A client out of the pool. It goes back only if it is known to be outside any transaction. */
export class Connection {
  readonly client: PoolClient;
  readonly #share: Share;
  readonly #patience: Patience;
  readonly #signal: AbortSignal | undefined;
  #isRunning = false;
  isReleased = false;

  private constructor(
    share: Share,
    client: PoolClient,
    patience: Patience,
    signal: AbortSignal | undefined,
  ) {
    this.#share = share;
    this.client = client;
    this.#patience = patience;
    this.#signal = signal;
    // The pool does not listen while a client is out, and the query fails with the same error.
    client.on('error', ignore);
  }

  static async take(share: Share, timeoutMs: number, signal?: AbortSignal): Promise<Connection> {
    signal?.throwIfAborted();
    const isQueued = share.isFull;
    const coming = share.connect();
    const patience = new Patience(Math.min(timeoutMs + GRACE_MS, 2 ** 31 - 1), signal);
    try {
      return new Connection(share, await patience.wait(coming), patience, signal);
    } catch (error) {
      patience.end();
      coming.then((client) => share.release(client), ignore);
      // A time-out has no code, as an error of the network or the database has.
      const isBusy = isQueued && !('code' in Object(error));
      throw signal?.aborted ? error : new AwayError(error, isBusy);
    }
  }

  readonly query: Query = async (text, values) => {
    this.#signal?.throwIfAborted();
    const config = values ? { text, values, rowMode: 'array', types: AS_TEXT } : text;
    this.#isRunning = true;
    try {
      const { rows } = await this.#patience.wait(this.client.query(config));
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
      await this.#patience.wait(this.client.query('rollback'));
    } catch {
      return this.destroy();
    }
    this.isReleased = true;
    this.#patience.end();
    this.client.off('error', ignore);
    this.#share.release(this.client);
  }

  destroy(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.#patience.end();
    this.#share.release(this.client, true);
  }
}
