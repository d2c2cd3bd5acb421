import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { eventually } from './backplane-contract.fixture.ts';
import { connectByHttp, connectByStdio, connectByWebSocket, KINDS } from './clients.fixture.ts';
import { startCluster } from './cluster.fixture.ts';

test('a change on any replica reaches each subscriber once, in both eras, on every transport', async () => {
  const { replicas, balancer } = await startCluster();
  const users = [];
  for (const [i, kind] of KINDS.entries()) {
    users.push(
      await connectByHttp(kind, balancer),
      await connectByWebSocket(kind, replicas[i]),
      await connectByStdio(kind, replicas[i]),
    );
  }
  for (const user of users) await user.subscribe('item://1', 'item://2?view=full', 'item://end');

  for (const replica of replicas) {
    await replica.call('notifyUpdated', 'item://1');
    await replica.call('notifyUpdated', 'item://nobody');
    await replica.call('notifyMatching', 'item://{id}{?view}', { id: '2' });
    await replica.call('notifyListChanged');
    for (const { heard } of users) await eventually(() => expect(heard.length).toBeGreaterThan(2));
    // It comes from another replica, so it follows any echo of the rest.
    await replicas.find((other) => other !== replica).call('notifyUpdated', 'item://end');
    for (const { heard } of users) {
      await eventually(() => expect(heard).toContain('item://end'));
      expect(heard.splice(0).sort()).toEqual([
        'item://1',
        'item://2?view=full',
        'item://end',
        'list',
      ]);
    }
  }
});

test('a worker that serves nobody publishes, and exits by itself', async () => {
  const { redis, balancer } = await startCluster();
  const user = await connectByHttp('modern', balancer);
  await user.subscribe('item://1', 'item://2?view=full');
  const worker = fork(new URL('worker.fixture.js', import.meta.url), [redis.url], { execArgv: [] });
  expect(await once(worker, 'exit')).toEqual([0, null]);
  await eventually(() => expect(user.heard).toEqual(['item://1', 'item://2?view=full']));
});

test('foreign and malformed messages are reported and skipped', async () => {
  const { redis, replicas, balancer } = await startCluster();
  const user = await connectByHttp('modern', balancer);
  await user.subscribe('item://1');
  const foreign = ['hello', '', 'null', '[]', '{"v":1}', '{"v":99,"uri":"item://1"}'];
  for (const text of foreign) await redis.command('PUBLISH', 'mcp-resources:db0:messages', text);
  for (const { events } of replicas) {
    await eventually(() =>
      expect(events.filter((event) => event.startsWith('error'))).toHaveLength(foreign.length),
    );
  }
  await replicas[0].call('notifyUpdated', 'item://1');
  await eventually(() => expect(user.heard).toEqual(['item://1']));
});

test('modern requests send Redis nothing, and their cursors and state work on any replica', async () => {
  const { redis, balancer } = await startCluster();
  await redis.command('CONFIG', 'RESETSTAT');
  const user = await connectByHttp('modern', balancer);
  const replicasOfLast = (count) =>
    new Set(balancer.served.slice(-count).map(({ replica }) => replica));

  // The client follows the cursor from the first page of two to the second.
  expect((await user.client.listResources()).resources).toHaveLength(3);
  expect(replicasOfLast(2).size).toBe(2);
  expect(await user.read('test://ask')).toBe('FIRST SECOND');
  expect(replicasOfLast(3).size).toBe(3);
  await user.subscribe('item://1');
  for (let i = 0; i < 100; i++) await user.read(`item://${i}`);

  // What is left is the upkeep that an idle replica does too, and this test's own client.
  const stats = await redis.command('INFO', 'commandstats');
  expect(stats).not.toMatch(/cmdstat_(publish|time|h[a-df-z]|z)/);
  expect(Number(/cmdstat_eval:calls=(\d+)/.exec(stats)?.[1] ?? 0)).toBeLessThan(10);
});
