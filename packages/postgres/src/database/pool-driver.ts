import { AwayError } from '../errors.ts';
import { Connection } from './connection.ts';
import type { Driver } from './driver.ts';

/** The part of a `pg` pool that is used. */
export interface Pool {
  connect(): Promise<PoolClient>;
  on(event: 'error', listener: (error: Error) => void): unknown;
  off(event: 'error', listener: (error: Error) => void): unknown;
  readonly options?: { readonly max?: number };
}

/** The part of a `pg` pool's client that is used. */
export interface PoolClient {
  query(config: string | { text: string }): Promise<{ rows: unknown[] }>;
  release(destroy?: boolean): void;
  on(event: 'error', listener: (error: Error) => void): unknown;
  on(event: 'notification', listener: (message: { payload?: string }) => void): unknown;
  off(event: 'error', listener: (error: Error) => void): unknown;
}

/** A connection that died silently is found out only by using it. */
const HEARTBEAT_MS = 15_000;

export function poolDriver(pool: Pool, timeoutMs: number): Driver {
  return {
    async transaction(setUp, work, signal) {
      const connection = await Connection.take(pool, timeoutMs, signal);
      try {
        await connection.query(`begin; ${setUp}`);
        return await work(connection.query);
      } finally {
        await connection.rollBack();
      }
    },

    async listen(channel, { heard, lost }) {
      const connection = await Connection.take(pool, timeoutMs);
      const listen = () => connection.query(`listen ${channel}`);
      // A connection that has listened must not serve anyone else.
      const stop = () => {
        clearInterval(heartbeat);
        connection.destroy();
      };
      const lose = (error: unknown) => {
        if (connection.isReleased) return;
        stop();
        lost(error instanceof AwayError ? error : new AwayError(error));
      };
      const heartbeat = setInterval(() => listen().catch(lose), HEARTBEAT_MS).unref();
      connection.client.on('notification', ({ payload = '' }) => heard(payload));
      await listen().catch((error) => {
        stop();
        throw error;
      });
      connection.client.on('error', lose);
      return stop;
    },

    // Without a listener, the loss of an idle connection would end the process.
    onError(report) {
      const listener = (error: Error) => report(new AwayError(error).forOperator());
      pool.on('error', listener);
      return () => void pool.off('error', listener);
    },
  };
}
