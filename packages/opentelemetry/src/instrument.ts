import type { ResourceServer } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';
import { type MeterProvider, metrics, type TracerProvider, trace } from '@opentelemetry/api';
import { Durations } from './durations.ts';
import { addGauges } from './gauges.ts';
import { KnownNames } from './known-names.ts';
import { Spans } from './spans.ts';

const SCOPE = '@mcp-resources/opentelemetry';

/** The options of `instrument`. */
export interface InstrumentOptions {
  /** Default: the global one. */
  readonly tracerProvider?: TracerProvider;
  /** Default: the global one, which must be set by now. */
  readonly meterProvider?: MeterProvider;
}

/**
 * Gives each request a span and a duration, and reports the server's status, until it closes.
 * Call it before `use`, so that your middleware runs inside the span.
 */
export function instrument(server: ResourceServer, options: InstrumentOptions = {}): void {
  checkOptions(options, ['tracerProvider', 'meterProvider']);
  const { tracerProvider = trace, meterProvider = metrics } = options;
  const meter = meterProvider.getMeter(SCOPE);
  const known = new KnownNames();
  const spans = new Spans(tracerProvider.getTracer(SCOPE), known);
  const durations = new Durations(meter, known);

  server.use(spans.middleware).mount(() => addGauges(meter, server));
  server.observe((event) => {
    if (event.type === 'request' || event.type === 'nested')
      durations.record(event, spans.finish(event));
  });
}
