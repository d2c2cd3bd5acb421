export type { Pglite } from './database/pglite-driver.ts';
export type { Pool, PoolClient } from './database/pool.ts';
export { type TriggerOptions, triggerSql } from './live/trigger-sql.ts';
export type { Identity, LiveOptions, PostgresOptions } from './options.ts';
export { postgres } from './postgres.ts';
