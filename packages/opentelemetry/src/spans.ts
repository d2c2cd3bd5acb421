import { type Middleware, type MiddlewareRequest, ResourceError } from '@mcp-resources/server';
import {
  type Attributes,
  type Context,
  context,
  defaultTextMapGetter,
  propagation,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import {
  endingAttributes,
  type Operation,
  operationAttributes,
  type RequestEvent,
} from './attributes.ts';
import type { KnownNames } from './known-names.ts';

interface Start extends Operation, Pick<MiddlewareRequest, 'trace' | 'nested'> {
  readonly id?: string | number | undefined;
  readonly uri: string | undefined;
}

interface Open {
  readonly span: Span;
  readonly context: Context;
  isToolError?: boolean;
}

/** The protocol fixes this format, so it is read whichever propagator is global, if any. */
const W3C = new W3CTraceContextPropagator();

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

/**
 * A span begins in middleware, which makes it active in the handler. It ends with the request's
 * event, since a handler may run on past its deadline, or never return.
 */
export class Spans {
  readonly #tracer: Tracer;
  readonly #known: KnownNames;
  /** By the request's `trace`, which is one object in middleware and in its event. */
  readonly #open = new WeakMap<object, Open>();

  constructor(tracer: Tracer, known: KnownNames) {
    this.#known = known;
    this.#tracer = tracer;
  }

  readonly middleware: Middleware = async (request, next) => {
    const { method, params, id, revision, template, nested, trace = {} } = request;
    const [name, uri] = [textOf(params.name), textOf(params.uri)];
    // Middleware around this one may try again.
    const open =
      this.#open.get(trace) ??
      this.#start({ method, name, uri, id, revision, template, nested, trace });
    this.#open.set(trace, open);
    const result = await context.with(open.context, next);
    open.isToolError = method === 'tools/call' && result.isError === true;
    return result;
  };

  /** Ends a request's span, and gives the attributes that say how it ended. */
  finish(event: RequestEvent): Attributes {
    const { type, durationMs, error } = event;
    // One that was refused before the middleware has no span yet.
    const { span, isToolError = false } =
      this.#open.get(event.trace ?? event) ??
      this.#start({ ...event, nested: type === 'nested' }, Date.now() - durationMs);
    const ending = endingAttributes(event, isToolError);
    if (event.outcome === 'ok' || isToolError) this.#known.add(event);
    span.updateName(this.#nameOf(event)).setAttributes(ending);
    if (ending['error.type']) {
      const message = error instanceof ResourceError ? error.message : undefined;
      span.setStatus({ code: SpanStatusCode.ERROR, message });
    }
    if (event.outcome === 'error' && error instanceof Error) span.recordException(error);
    span.end();
    return ending;
  }

  #nameOf(operation: Operation): string {
    const { method, name } = this.#known.of(operation);
    return name ? `${method} ${name}` : method;
  }

  #start(start: Start, startTime?: number): Open {
    const { nested, id, uri } = start;
    // A request that was refused before its body was read has no method.
    const method = start.method || '_OTHER';
    const ambient = context.active();
    const carrier = start.trace ?? {};
    const parent = W3C.extract(
      propagation.extract(ambient, carrier),
      carrier,
      defaultTextMapGetter,
    );
    // Where the client names a parent, the span of the HTTP request is linked in its place.
    const transport = trace.getSpanContext(ambient);
    const links = transport && transport !== trace.getSpanContext(parent) ? [transport] : [];
    const span = this.#tracer.startSpan(
      this.#nameOf(start),
      {
        kind: nested ? SpanKind.INTERNAL : SpanKind.SERVER,
        startTime,
        links: links.map((context) => ({ context })),
        attributes: {
          ...operationAttributes({ ...start, method }),
          'jsonrpc.request.id': nested ? undefined : id?.toString(),
          'mcp.resource.uri': uri,
        },
      },
      parent,
    );
    return { span, context: trace.setSpan(parent, span) };
  }
}
