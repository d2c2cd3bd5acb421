import type { Attributes, Histogram, Meter } from '@opentelemetry/api';
import { operationAttributes, type RequestEvent } from './attributes.ts';
import type { KnownNames } from './known-names.ts';

/** As the conventions advise, in seconds. */
const BUCKETS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

/** The histograms. */
export class Durations {
  readonly #histograms: Record<RequestEvent['type'], Histogram>;
  readonly #known: KnownNames;

  constructor(meter: Meter, known: KnownNames) {
    this.#known = known;
    const histogram = (name: string, description: string) =>
      meter.createHistogram(name, {
        description,
        unit: 's',
        advice: { explicitBucketBoundaries: BUCKETS },
      });
    this.#histograms = {
      request: histogram('mcp.server.operation.duration', 'From a request to its answer.'),
      nested: histogram('mcp_resources.nested.duration', 'The requests that handlers make.'),
    };
  }

  record(event: RequestEvent, ending: Attributes): void {
    const operation = operationAttributes(this.#known.of(event));
    this.#histograms[event.type].record(event.durationMs / 1000, { ...operation, ...ending });
  }
}
