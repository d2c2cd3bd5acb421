// What replicas cost one Redis, and at what rate it is full.
import { cpus } from 'node:os';
import { redisBackplane } from '@mcp-resources/redis';
import { ResourceServer } from '@mcp-resources/server';
import { openSession } from './legacy-session.ts';
import { startRedis } from './redis-process.ts';

const ROUNDS = 3;
const ROUND_MS = 1000;
const CHANNEL = 'mcp-resources:db0:messages';

const redis = await startRedis();
process.on('exit', () => redis.stop());

const server = new ResourceServer({
  name: 'bench',
  version: '1.0.0',
  backplane: await redisBackplane({ url: redis.url }),
  // A lost connection would make the figures meaningless.
  onError(error) {
    console.error(error);
    process.exit(1);
  },
}).resource('db://orders/{id}', { name: 'Order', read: ({ id }) => id });

const count = (value: number) => Number(value.toPrecision(2)).toLocaleString('en');

/** Keeps each of `workers` busy, and prints the round in which Redis's cost was the median. */
async function measure(
  name: string,
  workers: ((serial: number) => Promise<void>)[],
): Promise<void> {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const cpuBefore = await redis.cpuSeconds();
    const start = performance.now();
    let done = 0;
    await Promise.all(
      workers.map(async (work) => {
        while (performance.now() - start < ROUND_MS) await work(done++);
      }),
    );
    const seconds = (performance.now() - start) / 1000;
    const cpu = (await redis.cpuSeconds()) - cpuBefore;
    rounds.push({ rate: done / seconds, busy: cpu / seconds, cost: cpu / done });
  }
  const median = rounds.sort((a, b) => a.cost - b.cost)[ROUNDS >> 1];
  if (!median) return;
  const { rate, busy, cost } = median;
  const cells = [
    name,
    workers.length,
    count(rate),
    `${Math.round(busy * 100)}%`,
    `${count(cost * 1e6)} µs`,
    count(1 / cost),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

async function measureChanges(replicas: number): Promise<void> {
  const others = await Promise.all(
    Array.from({ length: replicas - 1 }, () => redis.addListener(CHANNEL)),
  );
  const change = (serial: number) => server.notifyUpdated(`db://orders/${serial}`);
  for (const inFlight of [1, 256])
    await measure(`A change, ${replicas} replicas`, Array(inFlight).fill(change));
  for (const socket of others) socket.destroy();
}

async function measureLegacyReads(inFlight: number): Promise<void> {
  const sessions = await Promise.all(Array.from({ length: inFlight }, () => openSession(server)));
  await measure(
    'A legacy HTTP read',
    sessions.map(
      (session) => (serial) => session('resources/read', { uri: `db://orders/${serial}` }),
    ),
  );
}

async function measureMemory(): Promise<void> {
  const used = async () => Number(await redis.info('used_memory'));
  const before = await used();
  const sessions = [];
  for (let i = 0; i < 2000; i++) sessions.push(await openSession(server));
  const withSessions = await used();
  for (const session of sessions) {
    for (let id = 0; id < 10; id++)
      await session('resources/subscribe', { uri: `db://orders/${id}` });
  }
  console.log(`\nA session: ${count((withSessions - before) / sessions.length)} bytes`);
  console.log(
    `A subscription: ${count(((await used()) - withSessions) / sessions.length / 10)} bytes`,
  );
}

console.log(
  `Redis ${await redis.info('redis_version')}, Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`,
);
console.log(
  '| Work | In flight | Reached, a second | Redis busy | Redis CPU each | Fills one core, a second |',
);
console.log('| --- | ---: | ---: | ---: | ---: | ---: |');
for (const replicas of [3, 10, 100]) await measureChanges(replicas);
for (const inFlight of [1, 256]) await measureLegacyReads(inFlight);
await measureMemory();
await server.close();
redis.stop();
