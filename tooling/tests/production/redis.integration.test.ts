import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { joinByCable, startRedis } from '../replicas/backplanes.fixture.ts';
import { startShop } from './manual.fixture.ts';
import { play, plays } from './memo-model.fixture.ts';

test("memo gives nobody another's result or an old one, through outages of Redis", async () => {
  const redis = await startRedis();
  async function line() {
    const backplane = await joinByCable(redis);
    const set = (state) => () => {
      backplane.cable.set(state);
      return eventually(() => expect(backplane.isUp).toBe(state === 'whole'));
    };
    return { backplane, cut: set('cut'), mend: set('whole') };
  }
  let spared = 0;
  const property = fc.asyncProperty(plays, async (steps) => {
    spared += await play(steps, [await line(), await line()]);
  });
  await fc.assert(property, { seed: 17, numRuns: 8, endOnFailure: true });
  expect(spared).toBeGreaterThan(20);
});

test("the manual's rate limit holds across replicas, and in each while Redis is away", async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const redis = await startRedis();
  const [a, b] = [await startShop(redis.url), await startShop(redis.url)];
  const statuses = async (...shops) => {
    const all = [];
    for (const { ask } of shops) all.push((await ask('ann.acme', 'resources/list')).status);
    return all;
  };
  await a.limiter.consume('ann', 98);
  expect(await statuses(a, b, a, b)).toEqual([200, 200, 429, 429]);

  await redis.kill();
  await eventually(() => expect(a.redis.isReady).toBe(false));
  await a.limiter.consume('ann', 99);
  expect(await statuses(a, a)).toEqual([200, 429]);
});
