import { redisBackplane } from '@mcp-resources/redis';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { expect, test } from 'vitest';
import { openSession, post, send } from '../http/client.fixture.ts';
import { initialize, legacy } from '../http/messages.fixture.ts';
import { testServer } from '../http/server.fixture.ts';
import { startRedis } from './backplanes.fixture.ts';

test('a Redis at maxmemory takes no new session or subscription, and serves those that it has', async () => {
  const redis = await startRedis();
  const start = async () => {
    const fixture = testServer({ backplane: await redisBackplane({ url: redis.url }) });
    return { ...fixture, ...(await serveHttp(fixture.server, { port: 0 })) };
  };
  const [one, other] = [await start(), await start()];
  const session = await openSession(one.url);
  const subscribe = (uri) => post(other.url, legacy('resources/subscribe', { uri }), session);
  await subscribe('live://1');
  const stream = await send(one.url, 'GET', session);
  const keys = await redis.command('DBSIZE');
  await redis.command('CONFIG', 'SET', 'maxmemory', '1');

  for (const refused of [await post(other.url, initialize()), await subscribe('live://2')]) {
    expect([refused.status, (await refused.json()).error.code]).toEqual([503, -31002]);
  }
  expect(other.errors.map(String)).toEqual(Array(2).fill(expect.stringContaining('maxmemory')));
  expect(await redis.command('DBSIZE')).toBe(keys);

  await other.server.notifyUpdated('live://1');
  expect((await stream.message()).params.uri).toBe('live://1');
  expect((await post(other.url, legacy('ping'), session)).status).toBe(200);
  expect((await send(other.url, 'DELETE', session)).status).toBe(204);

  await redis.command('CONFIG', 'SET', 'maxmemory', '0');
  expect((await post(other.url, initialize())).status).toBe(200);
});
