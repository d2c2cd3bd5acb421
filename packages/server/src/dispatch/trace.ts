import type { JsonObject } from '../base/json.ts';

/** The W3C trace context in a request's `_meta`, as the client wrote it. */
export interface Trace {
  readonly traceparent?: string;
  readonly tracestate?: string;
  readonly baggage?: string;
}

const FIELDS = ['traceparent', 'tracestate', 'baggage'];

const traces = new WeakMap<object, Trace>();

/** A request's trace context. It is one object for middleware and observers, which lets them meet. */
export function traceOf(request: object, params: JsonObject): Trace {
  let trace = traces.get(request);
  if (!trace) {
    const meta = Object(params._meta);
    const given = FIELDS.filter((name) => typeof meta[name] === 'string');
    trace = Object.fromEntries(given.map((name) => [name, meta[name]]));
    traces.set(request, trace);
  }
  return trace;
}
