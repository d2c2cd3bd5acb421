import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { initializeParams } from '../behaviour/raw-peer.fixture.ts';
import { modern, startServer } from './flood.fixture.ts';

const SIZE = 7_000_000;
const MOST_MEGABYTES = 450;

const folder = mkdtempSync(join(tmpdir(), 'exhaustion-'));
writeFileSync(join(folder, 'large.txt'), `${'x'.repeat(99)}\n`.repeat(SIZE / 100));
writeFileSync(join(folder, 'small.txt'), 'small');
afterAll(() => rmSync(folder, { recursive: true }));

const WAYS_TO_READ = [
  ['resources/read', { uri: 'file:///large.txt' }],
  ['tools/call', { name: 'load' }],
];

const largeReads = (count: number) =>
  fc.sample(fc.constantFrom(...WAYS_TO_READ), { seed: count, numRuns: count });

async function expectToHaveCoped({ readSmall, peakMegabytes }) {
  expect(await readSmall('file:///small.txt')).toBe('small');
  const peak = await peakMegabytes();
  console.info(`${expect.getState().currentTestName}: ${Math.round(peak)} MB`);
  expect(peak).toBeLessThan(MOST_MEGABYTES);
}

async function openSession({ post }, revision: string) {
  const params = initializeParams(revision);
  const response = await post({ jsonrpc: '2.0', id: 0, method: 'initialize', params });
  return { 'mcp-session-id': response.resume().headers['mcp-session-id'] };
}

describe.each([1, 10])('%i times', { timeout: 900_000 }, (times) => {
  test('a batch of 100 large reads is refused', async () => {
    const server = await startServer(folder);
    const batch = largeReads(100 * times).map(([method, params], id) => ({
      jsonrpc: '2.0',
      id,
      method,
      params,
    }));
    const answers = await json(await server.post(batch, await openSession(server, '2025-03-26')));
    expect(answers).toHaveLength(batch.length);
    for (const { error } of answers) expect(error.message).toContain('limits.clientAnswerBytes');
    await expectToHaveCoped(server);
  });

  test.each([
    [80, 'stdio'],
    [80, 'WebSocket'],
    [200, 'HTTP'],
  ])('%i large reads over %s are all answered, after a stall', async (count, transport) => {
    const server = await startServer(folder);
    const messages = largeReads(count * times).map(([method, params], id) =>
      modern(id, method, params),
    );
    const { sent, read } = await server.flood[transport](messages);
    await sent;
    for (let reads = 0; reads < 50; reads++)
      expect(await server.readSmall('file:///small.txt')).toBe('small');

    const reading = read();
    expect(await server.readSmall('file:///small.txt')).toBe('small');
    const answers = await reading;
    expect(answers.filter(({ size }) => size < SIZE)).toEqual([]);
    expect(new Set(answers.map(({ start }) => /"id":(\d+)/.exec(start)[1])).size).toBe(
      messages.length,
    );
    await expectToHaveCoped(server);
  });

  test.each([
    { streams: 18, uris: 10_000, length: 30, fit: 10 },
    { streams: 50, uris: 200, length: 16_000, fit: 1 },
  ])(
    '$streams listen streams of $uris URIs of $length characters',
    async ({ streams, uris, length, fit }) => {
      const server = await startServer(folder);
      const statuses = [];
      for (let stream = 0; stream < streams * times; stream++) {
        const uriAt = (index) => `file:///${stream}/${index}/`.padEnd(length, 'x');
        const notifications = {
          resourceSubscriptions: Array.from({ length: uris }, (_, index) => uriAt(index)),
        };
        const response = await server.post(modern(1, 'subscriptions/listen', { notifications }));
        statuses.push(response.statusCode);
        if (response.statusCode === 200)
          await once(
            response.on('error', () => {}),
            'data',
          );
        else expect((await json(response)).error.message).toContain('limits.subscriptionBytes');
      }
      expect(statuses.indexOf(429)).toBeGreaterThanOrEqual(fit);
      await expectToHaveCoped(server);
    },
  );
});

test.each(['stdio', 'WebSocket', 'HTTP'])(
  '300 answers of 5 MB over %s, of which nothing is reserved, each arrive or are -31001',
  { timeout: 900_000 },
  async (transport) => {
    const server = await startServer(folder);
    const messages = Array.from({ length: 300 }, (_, id) =>
      modern(id, 'resources/read', { uri: 'plain://large' }),
    );
    const { sent, read } = await server.flood[transport](messages);
    await sent;
    expect(await server.readSmall('file:///small.txt')).toBe('small');
    const answers = await read();
    const dropped = answers.filter(({ size }) => size < 5_000_000);
    expect(dropped.length).toBeLessThan(300);
    for (const { start } of dropped) expect(JSON.parse(start).error.code).toBe(-31001);
    await expectToHaveCoped(server);
  },
);

test('sessions that never open a stream cannot store subscriptions without bound', async () => {
  const server = await startServer(folder);
  const session = await openSession(server, '2025-11-25');
  let error: { message: string } | undefined;
  for (let id = 1; id < 10_000 && !error; id++) {
    const params = { uri: `plain://${id}`.padEnd(16_000, 'é') };
    ({ error } = await json(
      await server.post({ jsonrpc: '2.0', id, method: 'resources/subscribe', params }, session),
    ));
  }
  expect(error.message).toContain('limits.subscriptionBytes');
  await expectToHaveCoped(server);
});
