import { redisBackplane } from '@mcp-resources/redis';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openSession, post, send } from '../http/client.fixture.ts';
import { legacy } from '../http/messages.fixture.ts';
import { testServer } from '../http/server.fixture.ts';
import { eventually } from './backplane-contract.fixture.ts';
import { startRedis } from './backplanes.fixture.ts';
import { connect } from './clients.fixture.ts';

async function setUp(serverOptions = {}, httpOptions = {}) {
  const redis = await startRedis();
  const start = async () => {
    const backplane = await redisBackplane({ url: redis.url, timeoutMs: 500 });
    const timeouts = { sessionGraceMs: 60_000 };
    const fixture = testServer({ backplane, timeouts, ...serverOptions });
    const options = { port: 0, closeTimeoutMs: 600_000, ...httpOptions };
    return { ...fixture, ...(await serveHttp(fixture.server, options)) };
  };
  const [home, other] = [await start(), await start()];
  const session = await openSession(home.url);
  await post(home.url, legacy('resources/subscribe', { uri: 'live://1' }), session);
  return { redis, home, other, session };
}

async function nextUpdate(stream) {
  for (;;) {
    const { params } = await stream.message();
    if (params?.uri) return params.uri;
  }
}

test('status and observers tell when Redis is away, and when it is back', async () => {
  const { redis, other } = await setUp();
  const states = [];
  other.server.observe(({ type, state }) => type === 'backplane' && states.push(state));
  await redis.kill();
  await eventually(() => expect(other.server.status().backplane).toBe('down'));
  await redis.revive();
  await eventually(() => expect(other.server.status().backplane).toBe('up'));
  expect(states.slice(0, 2)).toEqual(['down', 'up']);
});

describe('a legacy stream that opens while Redis is away', () => {
  test.each(['home', 'other'])(
    'is held on the %s replica, and then told what it missed',
    async (where) => {
      const { redis, session, ...replicas } = await setUp();
      await redis.command('SAVE');
      await redis.kill();
      const stream = await send(replicas[where].url, 'GET', session);
      expect(stream.status).toBe(200);
      await replicas.home.server.notifyUpdated('live://1');
      await redis.revive();
      expect(await nextUpdate(stream)).toBe('live://1');

      await post(replicas.other.url, legacy('resources/subscribe', { uri: 'live://2' }), session);
      await replicas.home.server.notifyUpdated('live://2');
      while ((await nextUpdate(stream)) !== 'live://2');
    },
  );

  test('ends if its session did not survive, and gets 404 when it opens again', async () => {
    const { redis, other, session } = await setUp();
    await redis.kill();
    const stream = await send(other.url, 'GET', session);
    await redis.revive();
    expect(await stream.message()).toBeUndefined();
    expect((await send(other.url, 'GET', session)).status).toBe(404);
  });

  test('is asked to open again after 30 seconds', async () => {
    const { redis, other, session } = await setUp();
    await redis.kill();
    await eventually(() => expect(other.errors).not.toEqual([]));
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const stream = await send(other.url, 'GET', session);
    vi.advanceTimersByTime(30_000);
    expect(await stream.text()).toContain('retry:');
  });

  test('counts against limits.sessions, and does not delay closing', async () => {
    const { redis, other, session } = await setUp({ limits: { sessions: 1 } });
    await redis.kill();
    const stream = await send(other.url, 'GET', session);
    expect([stream.status, (await send(other.url, 'GET', session)).status]).toEqual([200, 503]);
    await other.close();
    expect(await stream.message()).toBeUndefined();
  });

  test('keeps an official client that gives up at its first refusal', async () => {
    const { redis, home, other } = await setUp({}, { streamLifetimeMs: 100 });
    const statuses = [];
    const transport = new StreamableHTTPClientTransport(new URL(home.url), {
      reconnectionOptions: { maxRetries: 1 },
      async fetch(_url, init) {
        const response = await fetch((init.method === 'GET' ? other : home).url, init);
        if (init.method === 'GET') statuses.push(response.status);
        return response;
      },
    });
    const user = await connect('legacy', transport);
    await user.subscribe('live://2');
    await redis.command('SAVE');
    await redis.kill();
    const before = statuses.length;
    await eventually(() => expect(statuses.length).toBeGreaterThan(before + 1));
    user.heard.length = 0;
    await redis.revive();
    await eventually(() => expect(user.heard).toContain('live://2'));
    expect(new Set(statuses)).toEqual(new Set([200]));
  });
});
