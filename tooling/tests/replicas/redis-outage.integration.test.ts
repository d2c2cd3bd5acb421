import { expect, test } from 'vitest';
import { eventually } from './backplane-contract.fixture.ts';
import { join, joinByCable, startRedis } from './backplanes.fixture.ts';

const POLICY = { idleMs: 60_000, max: 100 };
const SUBSCRIPTIONS = new Map([['k', 'x://1']]);

const noticed = ({ heard }) => eventually(() => expect(heard.errors).not.toEqual([]));
const recovered = ({ heard }) => eventually(() => expect(heard.gaps).toBeGreaterThan(0));

async function pair(options = {}) {
  const redis = await startRedis();
  return { redis, near: await join({ url: redis.url }), far: await joinByCable(redis, options) };
}

test('while Redis is away, calls fail with a clear error and publishing does not', async () => {
  const { redis, near } = await pair();
  await redis.kill();
  await noticed(near);
  const unavailable = `Redis at 127.0.0.1:${redis.port} is unavailable`;
  await expect(near.sessions.hold('s', 'a', 1000)).rejects.toThrow(unavailable);
  await expect(near.relay('now or never')).rejects.toThrow(unavailable);
  await near.publish('held');

  await redis.revive();
  await eventually(() => expect(near.heard.messages).toEqual(['held']));
});

test('commands and the subscription both work by the time of the gap', async () => {
  const { redis, near } = await pair();
  const calls = new Promise((resolve) => {
    const gap = () =>
      resolve(Promise.all([near.sessions.create('s', 'r', POLICY), near.relay('echo')]));
    near.listen({ gap, down() {}, message() {}, error() {} });
  });
  await redis.kill();
  await redis.revive();
  expect(await calls).toEqual([true, undefined]);
  await eventually(() => expect(near.heard.messages).toEqual(['echo']));
  expect(near.heard.gaps).toBe(1);
});

test('holds changes while cut off, and merges equal ones', async () => {
  const { near, far } = await pair();
  far.cable.set('cut');
  await noticed(far);
  for (let i = 0; i < 100_000; i++) await far.publish(`change ${i % 3}`.padEnd(100));
  far.cable.set('whole');
  await recovered(far);
  await far.relay('end');
  await eventually(() => expect(near.heard.messages).toContain('end'));
  expect(near.heard.messages.map((text) => text.trim())).toEqual([
    'change 0',
    'change 1',
    'change 2',
    'end',
  ]);
  expect(near.heard.gaps).toBe(0);
});

test('past the bound, drops what it holds and gives every replica a gap', async () => {
  const { near, far } = await pair({ maxHeldSize: 100 });
  far.cable.set('cut');
  await noticed(far);
  for (let i = 0; i < 100; i++) await far.publish(`change ${i}`);
  far.cable.set('whole');
  await recovered(near);
  await far.publish('after');
  await eventually(() => expect(near.heard.messages).toEqual(['after']));
});

test('bounds a burst that outruns Redis in the same way', async () => {
  const { near, far } = await pair({ maxHeldSize: 100 });
  for (let i = 0; i < 1000; i++) void far.publish(`change ${i}`);
  await recovered(near);
  expect(near.heard.messages.length).toBeLessThan(20);
});

test('notices a silent link with no traffic of its own', async () => {
  const { far } = await pair({ timeoutMs: 500 });
  far.cable.set('silent');
  await noticed(far);
  expect(far.heard.errors[0].message).toMatch(/no answer in 500 ms/);
  far.cable.set('whole');
  await recovered(far);
});

test.each([
  ['silent', ['change']],
  ['deaf', ['change', 'change']],
])('fails calls into a %s link, and sends a change again', async (state, messages) => {
  const { near, far } = await pair({ timeoutMs: 500 });
  far.cable.set(state);
  const published = far.publish('change');
  await expect(far.sessions.subscriptions('s')).rejects.toThrow(/no answer/);
  await published;
  far.cable.set('whole');
  await eventually(() => expect(near.heard.messages).toEqual(messages));
});

test('does not blame Redis for a stall of its own process', async () => {
  const { far } = await pair({ timeoutMs: 500 });
  const reply = far.sessions.subscriptions('s');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
  expect(await reply).toEqual([]);
  expect(far.heard.errors).toEqual([]);
});

test('holds a change that Redis refuses, until it is allowed again', async () => {
  const { redis, near, far } = await pair();
  await redis.command('ACL', 'SETUSER', 'default', '-publish');
  await far.publish('change');
  await noticed(far);
  await redis.command('ACL', 'SETUSER', 'default', '+publish');
  await eventually(() => expect(near.heard.messages).toEqual(['change']));
});

test('leaves a primary that was demoted, and returns when it can write again', async () => {
  const { redis, near } = await pair();
  await redis.command('REPLICAOF', '127.0.0.1', String((await startRedis()).port));
  await expect(near.sessions.create('s', 'record', POLICY)).rejects.toThrow(/READONLY/);
  await noticed(near);
  await redis.command('REPLICAOF', 'NO', 'ONE');
  await recovered(near);
});

test.each([
  ['a write', (far) => far.sessions.create('s', 'record', POLICY).catch(() => {})],
  ['closing', (far) => far.close()],
])('makes up for what it published to a demoted primary, once %s shows it', async (_, act) => {
  const [former, successor] = await Promise.all([startRedis(), startRedis()]);
  const far = await joinByCable(former);
  await successor.command('SADD', 'mcp-resources:v1:secrets', ...far.secrets);
  const near = await join({ url: successor.url });
  await former.command('REPLICAOF', '127.0.0.1', String(successor.port));
  far.cable.leadTo(successor.port);
  await far.publish('unheard');
  await act(far);
  await recovered(near);
});

test('closing waits a moment for Redis to take what is held', async () => {
  const { near, far } = await pair();
  far.cable.set('cut');
  await far.publish('last words');
  const closed = far.close();
  far.cable.set('whole');
  await closed;
  await eventually(() => expect(near.heard.messages).toEqual(['last words']));
});

test('closing reports changes that it could not send', async () => {
  const { far } = await pair({ timeoutMs: 500 });
  far.cable.set('cut');
  await far.publish('last words');
  far.heard.stop();
  await far.close();
  expect(far.heard.errors.at(-1).message).toMatch(/did not reach the other replicas/);
});

test('secrets stay shared when a newcomer is the first to find Redis empty', async () => {
  const redis = await startRedis();
  const veteran = await joinByCable(redis);
  const [original] = veteran.secrets;
  veteran.cable.set('cut');
  await redis.kill();
  await redis.revive();
  const newcomer = await join({ url: redis.url });
  const [stopgap] = newcomer.secrets;

  veteran.cable.set('whole');
  for (const replica of [veteran, newcomer]) {
    await eventually(() => expect(replica.secrets).toEqual([original, stopgap]));
  }
});

test('being emptied is a gap even with no disconnection, and secrets stay few', async () => {
  const redis = await startRedis();
  const veteran = await join({ url: redis.url });
  const [original] = veteran.secrets;
  for (let round = 1; round <= 10; round++) {
    await redis.command('FLUSHALL');
    const newcomer = await join({ url: redis.url });
    await eventually(() => expect(veteran.heard.gaps).toBe(round));
    await eventually(() => expect(newcomer.secrets).toEqual(veteran.secrets));
    await newcomer.close();
  }
  expect(veteran.secrets).toHaveLength(8);
  expect(veteran.secrets[0]).toBe(original);
});

test('a session that is about to be put back is waited for, and one that is not is unknown', async () => {
  const { redis, near, far } = await pair();
  await redis.kill();
  await redis.revive();
  await Promise.all([recovered(near), recovered(far)]);

  const [restored, lost] = ['restored', 'lost'].map((id) => near.sessions.hold(id, 'a', 60_000));
  await near.sessions.subscriptions('a round trip later');
  expect(await far.sessions.restore('restored', 'record', SUBSCRIPTIONS, POLICY)).toBe(true);
  expect(await restored).toEqual({ record: 'record', holders: ['a'] });
  expect(await near.sessions.subscriptions('restored')).toEqual(['x://1']);
  expect(await lost).toBeUndefined();
});

test('a request for a session that was flushed has it put back, and waits for that', async () => {
  const { redis, near, far } = await pair();
  await far.sessions.create('s', 'record', POLICY);
  const gap = () => far.sessions.restore('s', 'record', SUBSCRIPTIONS, POLICY);
  far.listen({ gap, down() {}, message() {}, error() {} });
  await redis.command('FLUSHALL');
  expect(await near.sessions.hold('s', 'a', 60_000)).toEqual({ record: 'record', holders: ['a'] });
});

test('requests that find a flush on several replicas at once all wait for the session', async () => {
  const redis = await startRedis();
  const replicas = await Promise.all([1, 2, 3, 4].map(() => join({ url: redis.url })));
  const gap = () => replicas[0].sessions.restore('s', 'record', SUBSCRIPTIONS, POLICY);
  replicas[0].listen({ gap, down() {}, message() {}, error() {} });
  await redis.command('FLUSHALL');
  const found = await Promise.all(replicas.map(({ sessions }) => sessions.hold('s', 'a', 60_000)));
  expect(found).not.toContain(undefined);
});

test('a replica that reconnects to a flushed Redis tells those that stayed connected', async () => {
  const { redis, near, far } = await pair();
  // The second call follows the renewal of the secrets that `far` set off by joining.
  for (const id of ['a', 'b']) await near.sessions.subscriptions(id);
  far.cable.set('cut');
  await redis.command('FLUSHALL');
  far.cable.set('whole');
  await recovered(near);
});

test('restore adds subscriptions to a session from an old snapshot', async () => {
  const { redis, near } = await pair();
  await near.sessions.create('s', 'record', POLICY);
  await redis.command('SAVE');
  await redis.kill();
  await redis.revive();
  await recovered(near);
  await near.sessions.restore('s', 'record', SUBSCRIPTIONS, POLICY);
  expect(await near.sessions.subscriptions('s')).toEqual(['x://1']);
});

test('restore adds none after a mere disconnection, in which they may have been ended', async () => {
  const { near, far } = await pair();
  await near.sessions.create('s', 'record', POLICY);
  far.cable.set('cut');
  far.cable.set('whole');
  await recovered(far);
  await far.sessions.restore('s', 'record', SUBSCRIPTIONS, POLICY);
  expect(await near.sessions.subscriptions('s')).toEqual([]);
});
