import type { Attributes, Histogram, Meter } from '@opentelemetry/api';
import { operationAttributes, type RequestEvent, targetOf } from './attributes.ts';

/** As the conventions advise, in seconds. */
const BUCKETS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

/** The histograms. A client can make up any method or name, so only those that exist become labels. */
export class Durations {
  readonly #histograms: Record<RequestEvent['type'], Histogram>;
  /** The methods that have given a result, each with its tools or prompts. */
  readonly #served = new Map<string, Set<string | undefined>>();

  constructor(meter: Meter) {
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
    const { type, method, outcome, template, revision, durationMs } = event;
    const target = targetOf(event);
    let names = this.#served.get(method);
    if (outcome === 'ok' || ending['error.type'] === 'tool_error') {
      names = (names ?? new Set()).add(target);
      this.#served.set(method, names);
    }
    // Only a request that reached a method has a revision.
    const operation = operationAttributes({
      method: names || revision ? method : '_OTHER',
      name: names?.has(target) ? target : undefined,
      template,
      revision,
    });
    this.#histograms[type].record(durationMs / 1000, { ...operation, ...ending });
  }
}
