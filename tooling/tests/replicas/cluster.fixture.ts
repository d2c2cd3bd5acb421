import { fork } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { startRedis } from './backplanes.fixture.ts';
import { startBalancer } from './balancer.fixture.ts';
import { startCable } from './cable.fixture.ts';

async function startReplica(name: string, redisPort: number, options: object) {
  const cable = await startCable(redisPort);
  onTestFinished(() => cable.close());
  const settings = JSON.stringify({ name, url: cable.url, ...options });
  const child = fork(new URL('replica.fixture.js', import.meta.url), [settings], {
    execArgv: [],
    stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
  });
  const events: string[] = [];
  const calls = [];
  const { http, webSocket } = await new Promise((resolve, reject) => {
    child.once('message', resolve).once('exit', () => reject(new Error(`${name} did not start`)));
  });
  child.on('message', ({ event, id }) => (event ? events.push(event) : calls[id]()));

  const replica = {
    name,
    http,
    webSocket,
    cable,
    events,
    process: child,
    alive: true,
    /** Calls a method of the replica's server. */
    call: (method: string, ...args: unknown[]) =>
      new Promise((resolve) => child.send({ id: calls.push(resolve) - 1, method, args })),
    async kill() {
      replica.alive = false;
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
  onTestFinished(() => replica.kill());
  return replica;
}

/** Redis, three replica processes and a balancer, for the length of one test. */
export async function startCluster(options: object = {}) {
  const redis = await startRedis();
  const replicas = await Promise.all(
    ['a', 'b', 'c'].map((name) => startReplica(name, redis.port, options)),
  );
  const balancer = await startBalancer(replicas);
  onTestFinished(() => balancer.close());
  return { redis, replicas, balancer };
}
