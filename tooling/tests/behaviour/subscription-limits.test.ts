import { describe, expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { MODERN } from './schemas.fixture.ts';
import { connectAtSeam, ERAS, settled } from './seam-peer.fixture.ts';
import { startOn } from './suite.fixture.ts';
import { authenticate } from './transports.fixture.ts';
import { gate } from './waiting.fixture.ts';

async function setUp(revision: string, limits, definition?) {
  const { server } = await startOn('memory', { limits });
  server.resource('live://{id}', resource(definition));
  /** Subscribes on a connection of its own, and gives any refusal. */
  return async (user: string, id: string) => {
    const peer = connectAtSeam(server, revision, authenticate(user));
    peer.subscribe(`live://${id}`);
    await settled();
    return { ...peer, refusal: peer.news().find(({ error }) => error)?.error };
  };
}

/** Counts for over 80,000 bytes. */
const long = (letter: string) => letter.repeat(10_000);

describe.each(Object.entries(ERAS))('%s', (_, revision) => {
  test('all subscriptions together are bounded in bytes, until some end', async () => {
    const subscribe = await setUp(revision, { subscriptionBytes: 200_000 });
    const first = await subscribe('ann', long('a'));
    await subscribe('bob', long('b'));
    expect((await subscribe('cy', long('c'))).refusal).toEqual({
      code: -31001,
      message: expect.stringContaining('limits.subscriptionBytes is 200000'),
    });
    expect((await subscribe('cy', 'short')).refusal).toBeUndefined();
    first.vanish();
    await settled();
    expect((await subscribe('cy', long('c'))).refusal).toBeUndefined();
  });

  test('one that was given up counts until its watch has stopped', async () => {
    const { opened, open } = gate();
    const subscribe = await setUp(
      revision,
      { subscriptionBytes: 100_000 },
      { watch: () => opened },
    );
    (await subscribe('ann', long('a'))).vanish();
    expect((await subscribe('ann', long('b'))).refusal).toBeDefined();
    open();
    await settled();
    expect((await subscribe('ann', long('b'))).refusal).toBeUndefined();
  });

  test('a subject gets only its share of the bytes', async () => {
    const subscribe = await setUp(revision, { subscriptionBytes: 1_000_000, subjectPercent: 10 });
    await subscribe('ann', long('a'));
    expect((await subscribe('ann', long('b'))).refusal.message).toContain('limits.subjectPercent');
    expect((await subscribe('bob', long('b'))).refusal).toBeUndefined();
  });
});

test('a subject gets only its share of the listen requests, over any number of connections', async () => {
  const subscribe = await setUp(MODERN, { listenRequests: 4, subjectPercent: 50 });
  const first = await subscribe('ann', 'a');
  await subscribe('ann', 'a');
  expect((await subscribe('ann', 'a')).refusal.message).toContain('limits.subjectPercent is 50');
  expect((await subscribe('bob', 'a')).refusal).toBeUndefined();
  first.vanish();
  expect((await subscribe('ann', 'a')).refusal).toBeUndefined();
});
