import { ErrorCode } from '@mcp-resources/server';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { expect, test } from 'vitest';
import { openSession, post } from '../http/client.fixture.ts';
import { legacy, textOf } from '../http/messages.fixture.ts';
import { startShop } from './manual.fixture.ts';

const OPEN = 'db://orders?status=open';

test('the shop keeps each tenant its own results, and tells it of its own changes', async () => {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const { ask, db, log, http, server } = await startShop();
  const orders = async (token, uri = OPEN) =>
    JSON.parse(textOf(await (await ask(token, 'resources/read', { uri })).json()));
  const listen = async (token) => {
    const notifications = { resourceSubscriptions: ['db://orders', 'db://orders?status=shut'] };
    const stream = await ask(token, 'subscriptions/listen', { notifications });
    await stream.message();
    return async () => (await stream.message()).params.uri;
  };
  const [acme, globex] = [await listen('ann.acme'), await listen('cy.globex')];

  expect([await orders('ann.acme'), await orders('bo.acme')]).toEqual([[], []]);
  expect(db.find).toHaveBeenCalledOnce();
  const narrow = await ask('ann.acme', 'tools/call', { name: 'place_order' });
  expect(narrow.status).toBe(403);
  expect(narrow.headers['www-authenticate']).toContain('scope="write"');
  await ask('ann.acme.write', 'tools/call', { name: 'place_order' });
  await server.forAll().notifyUpdated('db://orders?status=shut');
  expect([await acme(), await globex()]).toEqual(['db://orders', 'db://orders?status=shut']);
  expect([await orders('bo.acme'), await orders('cy.globex')]).toEqual([
    [{ org: 'acme', status: 'open' }],
    [],
  ]);

  await ask('forged', 'resources/list');
  expect(log.slice(-2)).toEqual([
    { type: 'request', method: 'resources/read', target: OPEN, outcome: 'ok', subject: 'cy' },
    { type: 'authentication', outcome: 'invalid' },
  ]);
  expect(exporter.getFinishedSpans().map(({ name }) => name)).toContain('tools/call place_order');
  const health = await fetch(new URL('/health', http.url));
  expect([health.status, await health.json()]).toMatchObject([200, { subscriptions: 4 }]);
});

test('the rate limit counts a call once whatever it reads, and answers 429 in both eras', async () => {
  const { ask, server, limiter, http } = await startShop();
  server.tool('report', { call: (_, { embed }) => embed(OPEN) });
  const session = await openSession(http.url, { authorization: 'Bearer ann.acme' });
  await limiter.set('ann', 98, 60);
  const call = (token) => ask(token, 'tools/call', { name: 'report' });
  for (const token of ['ann.acme', 'ann.acme', 'bo.acme'])
    expect(await (await call(token)).json()).toMatchObject({
      result: { content: [{ type: 'resource' }] },
    });

  for (const refused of [
    await call('ann.acme'),
    await post(http.url, legacy('tools/list'), session),
  ]) {
    const { error } = await refused.json();
    expect([refused.status, error.code]).toEqual([429, ErrorCode.LimitReached]);
    expect(Number(refused.headers['retry-after'])).toBe(Math.ceil(error.data.retryAfterMs / 1000));
  }
});
