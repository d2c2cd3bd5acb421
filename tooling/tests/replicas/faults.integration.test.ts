import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventually } from './backplane-contract.fixture.ts';
import { connectByHttp, connectByWebSocket, KINDS } from './clients.fixture.ts';
import { startCluster } from './cluster.fixture.ts';

const SEEDS = process.env.FAULT_SEEDS?.split(',').map(Number) ?? [1, 2, 3];
const URIS = Array.from({ length: 40 }, (_, id) => `item://${id}`);

function dice(seed: number) {
  const rolls = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 5000 }).values();
  const pick = <T>(items: readonly T[]) => items[rolls.next().value % items.length];
  const shuffle = <T>(items: readonly T[]) =>
    items
      .map((item) => ({ item, rank: rolls.next().value }))
      .sort((x, y) => x.rank - y.rank)
      .map(({ item }) => item);
  return { pick, shuffle };
}

test.each(SEEDS)(
  'every subscriber hears after the last change to each of its URIs (seed %i)',
  async (seed) => {
    const { pick, shuffle } = dice(seed);
    const { redis, replicas, balancer } = await startCluster({ timeoutMs: 1000 });
    const alive = () => replicas.filter((replica) => replica.alive);

    let subscribers = [];
    for (const kind of shuffle([...KINDS, ...KINDS, ...KINDS])) {
      const user = await connectByHttp(kind, balancer);
      const uris = shuffle(URIS).slice(0, 10 + pick([0, 1, 2]));
      await user.subscribe(...uris);
      // A legacy client reopens its stream elsewhere. A modern one's ends with its replica.
      const home = kind === 'modern' ? balancer.served.at(-1).replica : undefined;
      subscribers.push({ ...user, uris, home, owed: new Map() });
    }
    for (const home of replicas) {
      const user = await connectByWebSocket(pick(KINDS), home);
      await user.subscribe(...URIS);
      subscribers.push({ ...user, uris: URIS, home, owed: new Map() });
    }

    let changes = 0;
    async function publish(count: number) {
      for (let i = 0; i < count; i++) {
        const [uri, number] = [pick(URIS), ++changes];
        for (const { uris, owed, heard } of subscribers) {
          if (uris.includes(uri)) owed.set(uri, { number, heardBefore: heard.length });
        }
        await pick(alive()).call('notifyUpdated', uri);
      }
    }
    const missed = () =>
      subscribers.flatMap(({ kind, owed, heard }) =>
        [...owed]
          .filter(([uri, { heardBefore }]) => !heard.includes(uri, heardBefore))
          .map(([uri, { number }]) => `a ${kind} client missed change ${number}, to ${uri}`),
      );

    async function killRedis() {
      await redis.kill();
      await publish(30);
      await redis.revive();
    }
    async function cutOff(state: string) {
      const { cable } = pick(alive());
      cable.set(state);
      await publish(30);
      cable.set('whole');
    }
    async function killReplica() {
      const victim = pick(alive());
      // A change that only the victim holds would die with it.
      await eventually(() => expect(missed()).toEqual([]));
      await victim.kill();
      subscribers = subscribers.filter(({ home }) => home !== victim);
    }

    const faults = [
      killRedis,
      killRedis,
      killReplica,
      ...['cut', 'silent', 'deaf'].map((state) => () => cutOff(state)),
    ];
    for (const fault of shuffle(faults)) {
      await publish(10);
      await fault();
      await publish(10);
      // Checked after each fault, because recovering from the next could cover up a loss.
      await eventually(() => expect(missed()).toEqual([]));
    }

    // Every subscription is still alive, and none reaches beyond its URIs.
    await publish(200);
    await eventually(() => expect(missed()).toEqual([]));
    for (const { heard, uris } of subscribers) {
      expect(heard.filter((uri) => uri !== 'list' && !uris.includes(uri))).toEqual([]);
    }
  },
);
