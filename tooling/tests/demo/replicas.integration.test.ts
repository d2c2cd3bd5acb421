import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RedisServer } from '../replicas/redis-server.fixture.ts';
import { connect, LEGACY, MODERN, UPDATED } from './clients.fixture.ts';
import { spawnDemo, startDemo } from './demo.fixture.ts';

async function startRedis() {
  const redis = await RedisServer.start();
  onTestFinished(() => redis.stop());
  return redis;
}

test('a row changed on one replica is heard of, and read, on another', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'demo #1 '));
  onTestFinished(() => rm(folder, { recursive: true }));
  const flags = ['--redis', (await startRedis()).url, '--database', join(folder, 'shop.db')];
  const replicas = await Promise.all([startDemo(flags), startDemo(flags)]);
  const listener = await connect(MODERN, { url: replicas[0].http });
  const writer = await connect(LEGACY, { url: replicas[1].http });
  await listener.subscribe('db://orders/1');

  await writer.call('set_order_status', { id: 1, status: 'shipped' });

  expect(await listener.hear(UPDATED)).toMatchObject([{ uri: 'db://orders/1' }]);
  expect(await listener.json('db://orders/1')).toMatchObject({ status: 'shipped' });
  for (const { child, exited } of replicas) {
    child.kill('SIGTERM');
    expect(await exited).toMatchObject({ code: 0, stderr: '' });
  }
});

test('with Redis, the demo still exits at the end of its input', async () => {
  const demo = spawnDemo(['--stdio', '--redis', (await startRedis()).url]);
  demo.child.stdin.end();

  expect(await demo.exited).toMatchObject({ code: 0, stderr: '' });
});
