import { AwayError } from '../errors.ts';
import { Connection } from './connection.ts';
import type { Driver } from './driver.ts';
import { type Pool, Share } from './pool.ts';

/** A connection that died silently is found out only by using it. */
const HEARTBEAT_MS = 15_000;

/** Its transactions take at most `size` of the pool's connections. */
export function poolDriver(pool: Pool, timeoutMs: number, size?: number): Driver {
  const share = new Share(pool, size);
  const whole = new Share(pool);
  return {
    async transaction(setUp, work, signal) {
      const connection = await Connection.take(share, timeoutMs, signal);
      try {
        await connection.query(`begin; ${setUp}`);
        return await work(connection.query);
      } finally {
        await connection.rollBack();
      }
    },

    async notify(channel, payload) {
      const connection = await Connection.take(whole, timeoutMs);
      try {
        await connection.query('select pg_notify($1, $2)::text', [channel, payload]);
      } finally {
        connection.destroy();
      }
    },

    async listen(channel, { heard, lost }) {
      const connection = await Connection.take(whole, timeoutMs);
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
