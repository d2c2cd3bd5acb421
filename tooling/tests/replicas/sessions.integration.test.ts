import { describe, expect, test } from 'vitest';
import { eventually } from './backplane-contract.fixture.ts';
import { connect, connectByHttp, httpTransport } from './clients.fixture.ts';
import { startCluster } from './cluster.fixture.ts';

const happened = (replica, event) => eventually(() => expect(replica.events).toContain(event));

async function ping(url, sessionId) {
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-session-id': sessionId,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 'ping', method: 'ping' }),
  });
  return { status: response.status, body: await response.text() };
}

describe.each(['legacy', 'v1'])(
  'a session of the %s client, with no two requests in a row on one replica',
  (kind) => {
    async function setUp(options?) {
      const cluster = await startCluster(options);
      const user = await connectByHttp(kind, cluster.balancer);
      const others = cluster.replicas.filter((replica) => replica !== user.streamReplica);
      return { ...cluster, user, others };
    }

    test('subscribes and unsubscribes away from its stream', async () => {
      const { user, others, balancer } = await setUp();
      await user.read('item://to-move-the-balancer-on');
      await user.subscribe('item://1');
      const replicaOf = (what) => balancer.served.find((entry) => entry.what === what).replica;
      expect(new Set(['initialize', 'GET', 'resources/subscribe'].map(replicaOf)).size).toBe(3);

      await others[0].call('notifyUpdated', 'item://1');
      await eventually(() => expect(user.heard).toEqual(['item://1']));

      await user.subscribe('item://end');
      await user.client.unsubscribeResource({ uri: 'item://1' });
      await others[0].call('notifyUpdated', 'item://1');
      await others[0].call('notifyUpdated', 'item://end');
      await eventually(() => expect(user.heard).toEqual(['item://1', 'item://end']));
    });

    test('misses no change made on its stream’s replica just after it subscribed', async () => {
      const { user } = await setUp();
      const uris = Array.from({ length: 30 }, (_, id) => `item://${id}`);
      for (const uri of uris) {
        await user.subscribe(uri);
        await user.streamReplica.call('notifyUpdated', uri);
      }
      await eventually(() => expect(user.heard).toEqual(uris));
    });

    test('cancels a request', async () => {
      const { user, replicas } = await setUp();
      const controller = new AbortController();
      const reading = user.read('test://hang', { signal: controller.signal });
      const busy = await eventually(() => {
        const found = replicas.find(({ events }) => events.includes('hanging'));
        expect(found).toBeDefined();
        return found;
      });
      controller.abort();
      await expect(reading).rejects.toThrow();
      await happened(busy, 'aborted');
    });

    test('keeps its log level', async () => {
      const { user, replicas } = await setUp();
      for (const [level, logged] of [
        ['error', ['a fault']],
        ['debug', ['a detail', 'a fault']],
      ]) {
        await user.client.setLoggingLevel(level);
        for (const _replica of replicas) {
          await user.read('test://log');
          await eventually(() => expect(user.heard).toEqual(logged));
          user.heard.length = 0;
        }
      }
    });

    test('answers questions', async () => {
      const { user } = await setUp();
      expect(await user.read('test://ask')).toBe('FIRST SECOND');
    });

    test('ends everywhere on DELETE', async () => {
      const { user, replicas } = await setUp();
      const { sessionId } = user.transport;
      user.read('test://hang').catch(() => {});
      await happened(replicas[0], 'hanging');
      await user.subscribe('item://1', 'item://2', 'item://3');
      await user.transport.terminateSession();

      await happened(replicas[0], 'aborted');
      await happened(user.streamReplica, 'unsubscribed: item://1');
      for (const { http } of replicas) expect((await ping(http, sessionId)).status).toBe(404);
    });

    test('leaves nothing in Redis once it has been idle', async () => {
      const { user, redis, balancer } = await setUp({
        timeouts: { sessionIdleMs: 1000, sessionGraceMs: 100 },
      });
      const { sessionId } = user.transport;
      await user.subscribe('item://1');
      await user.client.close();
      await eventually(async () =>
        expect(await redis.command('KEYS', '*')).toEqual(['mcp-resources:v1:secrets']),
      );
      expect((await ping(balancer.url, sessionId)).status).toBe(404);
    });

    test('keeps its subscriptions and misses nothing when its stream’s replica is killed', async () => {
      const { user, others } = await setUp();
      await user.subscribe('item://1', 'item://2');
      await user.streamReplica.kill();
      await others[0].call('notifyUpdated', 'item://1');
      await eventually(() => expect(user.heard).toContain('item://1'));

      await user.subscribe('item://end');
      await others[0].call('notifyUpdated', 'item://end');
      await eventually(() => expect(user.heard).toContain('item://end'));
      user.heard.length = 0;
      await others[1].call('notifyUpdated', 'item://2');
      await eventually(() => expect(user.heard).toEqual(['item://2']));
    });

    test.each(['empty', 'with an old snapshot'])(
      'outlives a Redis that returns %s',
      async (how) => {
        const { user, redis, replicas, others, balancer } = await setUp();
        if (how !== 'empty') await redis.command('SAVE');
        await user.client.setLoggingLevel('error');
        await user.subscribe('item://local', 'item://remote');
        const modern = await connectByHttp('modern', balancer);
        await redis.kill();

        expect(await ping(others[0].http, user.transport.sessionId)).toEqual({
          status: 503,
          body: expect.stringContaining('-31002'),
        });
        expect(await modern.read('item://1')).toMatch(/^[abc]$/);
        await user.streamReplica.call('notifyUpdated', 'item://local');
        await eventually(() => expect(user.heard).toEqual(['item://local']));
        await others[0].call('notifyUpdated', 'item://remote');

        await redis.revive();
        await eventually(() => expect(user.heard).toContain('item://remote'));
        for (const { http } of replicas) {
          const statuses = new Set();
          await eventually(async () =>
            expect(statuses.add((await ping(http, user.transport.sessionId)).status)).toContain(
              200,
            ),
          );
          expect(statuses).not.toContain(404);
        }

        // The subscriptions are back in Redis too, since they move with the stream.
        await user.streamReplica.kill();
        user.heard.length = 0;
        await others[0].call('notifyUpdated', 'item://remote');
        await eventually(() => expect(user.heard).toContain('item://remote'));
      },
    );

    test('learns what it did elsewhere while its stream’s replica was cut off', async () => {
      const { user, others } = await setUp();
      user.streamReplica.cable.set('cut');
      // Every third request lands on the replica that is cut off, and is refused.
      await eventually(() => user.subscribe('item://1'));
      await others[0].call('notifyUpdated', 'item://1');
      user.streamReplica.cable.set('whole');
      await eventually(() => expect(user.heard).toContain('item://1'));
    });

    test('stays unsubscribed when its stream’s replica comes back from being cut off', async () => {
      const { user } = await setUp();
      await user.subscribe('item://1');
      user.streamReplica.cable.set('cut');
      await eventually(() => user.client.unsubscribeResource({ uri: 'item://1' }));
      user.streamReplica.cable.set('whole');
      await happened(user.streamReplica, 'unsubscribed: item://1');
    });

    test('hears of a change when it subscribes while its stream is opening', async () => {
      const { replicas, balancer } = await setUp();
      const users = [];
      for (let i = 0; i < 30; i++) {
        const user = await connect(kind, httpTransport(kind, balancer));
        await Promise.all([user.subscribe(`item://${i}`), user.subscribe('item://end')]);
        user.heard.length = 0;
        await replicas[i % 3].call('notifyUpdated', `item://${i}`);
        await eventually(() => expect(user.heard).toContain(`item://${i}`));
        users.push(user);
      }
      // By now each stream is open, and has been told of what it took over.
      for (const user of users) user.heard.length = 0;
      await replicas[0].call('notifyUpdated', 'item://end');
      await eventually(() => {
        for (const { heard } of users) expect(heard).toContain('item://end');
      });
    });

    test('stays deleted when its stream’s replica comes back from being cut off', async () => {
      const { user, replicas } = await setUp();
      const { sessionId } = user.transport;
      await user.subscribe('item://1');
      await happened(user.streamReplica, 'subscribed: item://1');
      user.streamReplica.cable.set('cut');
      await eventually(() => user.transport.terminateSession());
      user.streamReplica.cable.set('whole');
      await happened(user.streamReplica, 'unsubscribed: item://1');
      for (const { http } of replicas) expect((await ping(http, sessionId)).status).toBe(404);
    });
  },
);
