import { readFileSync } from 'node:fs';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openSession, post, send } from '../http/client.fixture.ts';
import { legacy, listen, modern, read, textOf } from '../http/messages.fixture.ts';
import { ERAS, expectReadAndUpdate } from '../http/official-clients.fixture.ts';
import { BIG } from '../http/server.fixture.ts';
import { RUNTIMES, serveOn } from './runtimes.fixture.ts';

const UPDATED = 'notifications/resources/updated';
const LIST_CHANGED = 'notifications/resources/list_changed';

// Here workerd has no Node compatibility.
describe.each(RUNTIMES)('the fetch handler on %s', (runtime) => {
  let app: Awaited<ReturnType<typeof serveOn>>;
  let url: string;
  const untilUnwatched = () =>
    vi.waitFor(async () => expect(await app.visit('/')).toEqual({ watches: 0 }), 20_000);

  beforeAll(async () => {
    app = await serveOn(runtime, 'app.fixture.ts');
    url = `${app.origin}/mcp`;
  });
  afterAll(() => app?.stop());

  test('keeps a stream alive, and stops its watch when the client leaves', async () => {
    const stream = await post(url, listen('live://2'));
    await stream.message();
    expect(await stream.block()).toBe(':');
    expect(await app.visit('/')).toEqual({ watches: 1 });
    stream.hangUp();
    await untilUnwatched();
  });

  /** Outlasts anything that the stream may have had buffered, since a keep-alive comes between. */
  async function expectTicks(stream) {
    for (let keepAlives = 0; keepAlives < 3; ) if ((await stream.block()) === ':') keepAlives++;
    expect((await stream.message()).method).toBe(UPDATED);
  }

  test('the timer of a watch outlives the request that subscribed, and ends with its session', async () => {
    const session = await openSession(url);
    const stream = await send(url, 'GET', session);
    await post(url, legacy('resources/subscribe', { uri: 'clock://legacy' }), session);
    await expectTicks(stream);
    stream.hangUp();
    await untilUnwatched();
  });

  test('the timer of a watch outlives its first subscriber', async () => {
    const first = await post(url, listen('clock://modern'));
    await first.message();
    const second = await post(url, listen('clock://modern'));
    await second.message();
    first.hangUp();
    await expectTicks(second);
    second.hangUp();
    await untilUnwatched();
  });

  test('a resource that a tool registers is announced, each time', async () => {
    const notifications = { resourcesListChanged: true };
    const stream = await post(url, modern('subscriptions/listen', { notifications }));
    await stream.message();
    for (let count = 0; count < 2; count++) {
      await post(url, modern('tools/call', { name: 'register' }));
      expect((await stream.message()).method).toBe(LIST_CHANGED);
    }
  });

  test('sends a large answer whole, and drops a subscriber that takes nothing', async () => {
    expect(textOf(await (await post(url, read('big://text'))).json()).length).toBe(BIG);
    await post(url, listen(`live://${'a'.repeat(4000)}`));
    await vi.waitFor(async () => expect(await app.visit('/flood')).toEqual({ watches: 0 }), 20_000);
  });

  test.each(ERAS)('serves a read and a subscription to a %s client', async (era) => {
    const transport = new StreamableHTTPClientTransport(new URL(url));
    await expectReadAndUpdate(era, transport, () => app.visit('/change'));
  });

  test('refuses a foreign host and an oversized body', async () => {
    expect((await post(url, read('echo://a'), { host: 'mcp.example' })).status).toBe(403);
    const large = read('echo://a', { padding: ' '.repeat(10_000) });
    expect((await post(url, large, { 'transfer-encoding': 'chunked' })).status).toBe(413);
  });
});

test('on a workerd that lets no request live on, a watch starts again in a subscriber’s', async () => {
  // Cloudflare lets one live on for 30 seconds. This stands in a module that has no `waitUntil`.
  const withoutWaitUntil = (build) =>
    build.onLoad({ filter: /server.dist.*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('cloudflare:workers', 'cloudflare:sockets'),
    }));
  const plugins = [{ name: 'without waitUntil', setup: withoutWaitUntil }];
  const app = await serveOn('workerd', 'app.fixture.ts', { plugins });
  onTestFinished(app.stop);
  const url = `${app.origin}/mcp`;
  const session = await openSession(url);
  const stream = await send(url, 'GET', session);
  await post(url, legacy('resources/subscribe', { uri: 'clock://now' }), session);
  for (let count = 0; count < 10; count++) expect((await stream.message()).method).toBe(UPDATED);
  expect(await app.visit('/')).toEqual({ watches: 1 });

  stream.hangUp();
  await vi.waitFor(async () => {
    await post(url, read('echo://a'));
    expect(await app.visit('/')).toEqual({ watches: 0 });
  }, 20_000);
});
