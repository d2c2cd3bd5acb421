import { type RedisBackplaneOptions, redisBackplane } from '@mcp-resources/redis';
import { onTestFinished } from 'vitest';
import { overhear } from './backplane-contract.fixture.ts';
import { startCable } from './cable.fixture.ts';
import { RedisServer } from './redis-server.fixture.ts';

// All that starts here ends with the test.

export async function startRedis(...args: string[]) {
  const redis = await RedisServer.start(...args);
  onTestFinished(() => redis.stop());
  return redis;
}

export async function join(options: RedisBackplaneOptions) {
  const backplane = await redisBackplane(options);
  onTestFinished(() => backplane.close());
  return Object.assign(backplane, { heard: overhear(backplane) });
}

export async function joinByCable(redis: RedisServer, options: RedisBackplaneOptions = {}) {
  const cable = await startCable(redis.port);
  onTestFinished(() => cable.close());
  return Object.assign(await join({ url: cable.url, ...options }), { cable });
}
