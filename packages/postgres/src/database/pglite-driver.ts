import type { Driver, Query, Row } from './driver.ts';

/** The part of a PGlite instance that is used. */
export interface Pglite {
  transaction<T>(
    work: (transaction: {
      query(text: string, values?: unknown[], options?: object): Promise<{ rows: unknown[] }>;
      exec(text: string): Promise<unknown>;
      rollback(): Promise<void>;
    }) => Promise<T>,
  ): Promise<T>;
  listen(channel: string, heard: (payload: string) => void): Promise<() => Promise<void>>;
}

const TEXT_TYPE = 25;

/** PGlite would convert each value by the type of its parameter, but ours are text already. */
const AS_TEXT = {
  rowMode: 'array',
  parsers: { [TEXT_TYPE]: String },
  serializers: new Proxy({}, { get: () => String }),
};

export function pgliteDriver(pglite: Pglite): Driver {
  return {
    transaction: (setUp, work, signal) =>
      pglite.transaction(async (transaction) => {
        const query: Query = async (text, values = []) => {
          signal?.throwIfAborted();
          return (await transaction.query(text, [...values], AS_TEXT)).rows as Row[];
        };
        await transaction.exec(setUp);
        const result = await work(query);
        await transaction.rollback();
        return result;
      }),
    notify: (channel, payload) =>
      pglite.transaction(({ query }) => query('select pg_notify($1, $2)', [channel, payload])),
    listen: (channel, { heard }) => pglite.listen(channel, (payload) => heard(payload)),
    onError: () => () => {},
  };
}
