import { ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { expect, onTestFinished, test } from 'vitest';
import { instrument } from './index.ts';

test("with a provider that is not registered, a span continues the client's trace", async () => {
  const [traceId, spanId] = ['0af7651916cd43dd8448eb211c80319c', 'b7ad6b7169203331'];
  const exporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(exporter)];
  const server = new ResourceServer({ name: 't', version: '1' });
  onTestFinished(() => server.close());
  instrument(server, { tracerProvider: new NodeTracerProvider({ spanProcessors }) });

  const _meta = { traceparent: `00-${traceId}-${spanId}-01`, tracestate: 'shop=7' };
  await connectInMemory(server).request('resources/list', { _meta });
  const [span] = exporter.getFinishedSpans();
  expect(span.parentSpanContext).toMatchObject({ traceId, spanId });
  expect(span.spanContext().traceState.get('shop')).toBe('7');
});
