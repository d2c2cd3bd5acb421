import { randomUUID } from 'node:crypto';
import { redisBackplane } from '@mcp-resources/redis';
import { afterAll } from 'vitest';
import { backplaneContract } from './backplane-contract.fixture.ts';
import { RedisServer } from './redis-server.fixture.ts';

const redis = await RedisServer.start();
afterAll(() => redis.stop());

backplaneContract(() => {
  const options = { url: redis.url, prefix: randomUUID() };
  return Promise.all([redisBackplane(options), redisBackplane(options)]);
});
