import { ErrorCode, RateLimitError, ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { instrument } from './index.ts';

const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';
const CLIENT_SPAN = 'b7ad6b7169203331';
const _meta = { traceparent: `00-${TRACE_ID}-${CLIENT_SPAN}-01`, baggage: 'plan=gold' };

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
const tracer = trace.getTracer('test');

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

const hang = () => new Promise(() => {});

function setUp(before = (_server) => {}) {
  exporter.reset();
  const reader = new Reader();
  const server = new ResourceServer({ name: 't', version: '1', resourceTools: true, onError() {} })
    .resource('db://orders/{id}', {
      name: 'Order',
      watch() {},
      async read() {
        await Promise.resolve();
        tracer.startSpan('query').end();
        return propagation.getActiveBaggage()?.getEntry('plan')?.value ?? 'none';
      },
    })
    .resource('broken://{id}', { name: 'Broken', read: () => Promise.reject(new Error('Disk')) })
    .resource('slow://{id}', { name: 'Slow', timeoutMs: 5, read: hang })
    .resource('stuck://{id}', { name: 'Stuck', read: hang })
    .tool('fails', { call: () => Promise.reject(new Error('No luck')) })
    .tool('waits', { timeoutMs: 5, call: (_, { embed }) => embed('stuck://1') })
    .prompt('review', { get: (_, { embed }) => embed('db://orders/1') });
  before(server);
  instrument(server, { meterProvider: new MeterProvider({ readers: [reader] }) });
  onTestFinished(() => server.close());
  const client = connectInMemory(server);
  return {
    server,
    client,
    ask: (method, params) => client.request(method, params).catch((error) => error),
    async metric(name) {
      const [{ metrics }] = (await reader.collect()).resourceMetrics.scopeMetrics;
      return metrics.find(({ descriptor }) => descriptor.name === name);
    },
  };
}

const spans = () => exporter.getFinishedSpans();
const spanCalled = (name) => spans().find((span) => span.name === name);
const parentOf = (span) => span.parentSpanContext?.spanId;
const idOf = (span) => span.spanContext().spanId;

test("a request's span continues the client's trace, and is active in the handler", async () => {
  const { ask } = setUp();
  const { contents } = await ask('resources/read', { uri: 'db://orders/7', _meta });
  const [query, read] = spans();
  expect([spans().length, contents[0].text]).toEqual([2, 'gold']);
  expect(read).toMatchObject({ name: 'resources/read', kind: SpanKind.SERVER, links: [] });
  expect(read.attributes).toEqual({
    'mcp.method.name': 'resources/read',
    'mcp.protocol.version': '2026-07-28',
    'mcp.resource.uri': 'db://orders/7',
    'jsonrpc.request.id': 'memory-1',
    'mcp_resources.template': 'db://orders/{id}',
    'mcp_resources.outcome': 'ok',
  });
  expect([read.spanContext().traceId, parentOf(read)]).toEqual([TRACE_ID, CLIENT_SPAN]);
  expect(parentOf(query)).toBe(idOf(read));
});

test.each([
  ['is linked where the client names a parent', _meta, true],
  ['is the parent otherwise', { traceparent: 'nonsense', baggage: 1 }, false],
])("the transport's span %s", async (_, _meta, isLinked) => {
  const { ask } = setUp();
  const http = await tracer.startActiveSpan('POST', async (span) => {
    await ask('resources/list', { _meta });
    return idOf(span);
  });
  const list = spanCalled('resources/list');
  expect([parentOf(list), list.links.map(({ context }) => context.spanId)]).toEqual(
    isLinked ? [CLIENT_SPAN, [http]] : [http, []],
  );
});

test.each([
  ['tools/call', { name: 'read_resource', arguments: { uri: 'db://orders/1' } }, 'tool'],
  ['prompts/get', { name: 'review' }, 'prompt'],
])('a read inside %s is its child', async (method, params, kind) => {
  const { ask, metric } = setUp();
  await ask(method, { ...params, _meta });
  const [query, read, outer] = spans();
  expect([read.kind, outer.name]).toEqual([SpanKind.INTERNAL, `${method} ${params.name}`]);
  expect(outer.attributes[`gen_ai.${kind}.name`]).toBe(params.name);
  expect([query, read, outer].map(parentOf)).toEqual([idOf(read), idOf(outer), CLIENT_SPAN]);

  const labels = async (name) => (await metric(name)).dataPoints.map((point) => point.attributes);
  expect(await labels('mcp.server.operation.duration')).toMatchObject([
    { 'mcp.method.name': method, [`gen_ai.${kind}.name`]: params.name },
  ]);
  expect(await labels('mcp_resources.nested.duration')).toMatchObject([
    { 'mcp_resources.template': 'db://orders/{id}' },
  ]);
});

test.each([
  ['resources/read', { uri: 'broken://1' }, '-32603', 'Disk'],
  ['resources/read', { uri: 'slow://1' }, String(ErrorCode.Timeout)],
  ['resources/read', { uri: 'none://1' }, undefined],
  ['resources/read', { uri: 1 }, undefined],
  ['no/such', {}, undefined],
  ['tools/call', { name: 'fails' }, 'tool_error', 'No luck'],
])('%s of %j has the error type %s', async (method, params, type, exception) => {
  const { ask } = setUp();
  const { code } = await ask(method, { ...params, _meta });
  const [span, ...others] = spans();
  expect([parentOf(span), others]).toEqual([CLIENT_SPAN, []]);
  expect(span.attributes['error.type']).toBe(type);
  expect(span.attributes['rpc.status_code']).toBe(code?.toString());
  expect(span.status.code).toBe(type ? SpanStatusCode.ERROR : SpanStatusCode.UNSET);
  expect(span.events[0]?.attributes['exception.message']).toBe(exception);
});

test('spans end with their request, though the handlers never return', async () => {
  const { ask, client } = setUp();
  await ask('tools/call', { name: 'waits' });
  ask('resources/read', { uri: 'stuck://2' });
  await client.close();
  const outcomes = () => spans().map(({ attributes }) => attributes['mcp_resources.outcome']);
  await vi.waitFor(() => expect(outcomes()).toEqual(['timeout', 'timeout', 'cancelled']));
});

test('a request that earlier middleware refuses has a span too', async () => {
  const { ask } = setUp((server) => server.use(() => Promise.reject(new RateLimitError())));
  const { message } = await ask('resources/list', { _meta });
  expect(spans()).toMatchObject([{ attributes: { 'error.type': '-31001' }, status: { message } }]);
  expect(parentOf(spans()[0])).toBe(CLIENT_SPAN);
});

test('so has one whose body was never read, and it has a name', () => {
  setUp().server.endpoint.emit({ type: 'request', method: '', outcome: 'refused', durationMs: 0 });
  expect(spans()).toMatchObject([{ name: '_OTHER', attributes: { 'mcp.method.name': '_OTHER' } }]);
});

test('durations are labelled by template, and by nothing that a client can make up', async () => {
  const { ask, metric } = setUp();
  for (let n = 0; n < 20; n++) {
    await ask('resources/read', { uri: `db://orders/made-up-${n}` });
    await ask('resources/read', { uri: `none://made-up-${n}` });
    await ask('tools/call', { name: `made-up-${n}` });
    await ask('resources/list', { name: `made-up-${n}` });
    await ask(`made-up/${n}`);
  }
  const { descriptor, dataPoints } = await metric('mcp.server.operation.duration');
  expect(descriptor.unit).toBe('s');
  expect(dataPoints.map(({ value }) => value.count)).toEqual([20, 20, 20, 20, 20]);
  expect(dataPoints[0].attributes['mcp_resources.template']).toBe('db://orders/{id}');
  expect(dataPoints[0].value.buckets.boundaries.at(-1)).toBe(300);
  expect(JSON.stringify(dataPoints)).not.toContain('made-up');
});

test('a span is named by nothing that a client can make up', async () => {
  const { ask } = setUp();
  await ask('made/up');
  await ask('tools/call', { name: 'made-up' });
  await ask('prompts/get', { name: 'made-up' });
  await ask('tools/call', { name: 'fails' });
  const names = spans().map(({ name }) => name);
  expect(names).toEqual(['_OTHER', 'tools/call', 'prompts/get', 'tools/call fails']);
  expect(spans()[1].attributes['gen_ai.tool.name']).toBe('made-up');
});

test("gauges give the server's status", async () => {
  const { ask, server, metric } = setUp();
  ask('resources/read', { uri: 'stuck://1' });
  const resourceSubscriptions = ['db://orders/1', 'db://orders/2', 'stuck://1'];
  ask('subscriptions/listen', { notifications: { resourceSubscriptions } });
  await vi.waitFor(() => expect(server.status().subscriptions).toBe(3));
  const expected = { requests_in_flight: 1, subscriptions: 3, watches: 2, 'backplane.up': 1 };
  for (const [name, value] of Object.entries({ ...expected, closing: 0 }))
    expect((await metric(`mcp_resources.${name}`)).dataPoints).toMatchObject([{ value }]);
});

test('a misspelt option is refused', () => {
  expect(() => instrument(setUp().server, { tracer })).toThrow('Unknown option tracer');
});
