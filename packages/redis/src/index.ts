export type { RedisBackplaneOptions, RedisClientLike } from './options.ts';
export { redisBackplane } from './redis-backplane.ts';
