import type { LoggingLevel, RequestId } from '@mcp-resources/protocol';
import type { Revision } from '@mcp-resources/protocol/constants';
import type { Question as WireQuestion } from '@mcp-resources/protocol/wire';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import type { JsonObject } from '../base/json.ts';
import type { Client } from './context.ts';

/** Where a client's messages come from, for what must reach that client after a request has ended. */
export interface Origin {
  readonly revision: Revision;
  readonly client: Client;
  /** The id of its session, where that spans replicas, and else the channel that it came on. */
  readonly place: string | { onClosed(action: () => void): void };
  /** Whether the channel carries one request only. */
  readonly isStateless: boolean;
}

/** State that others made, on its way through a client that is asked for input. */
export interface Carrier {
  /** What the request brought back. */
  readonly carried: string | undefined;
  /** Signs state for this caller and this request, and gives the `requestState` to send. */
  carry(state: string): Promise<string>;
}

/** Something that a handler asks of the client. Its `signal` withdraws it from a legacy one. */
export type Question = WireQuestion & { readonly signal?: AbortSignal };

/** A request as features see it. It says nothing of the wire, or of the era. */
export interface McpRequest {
  readonly id: RequestId;
  readonly revision: Revision;
  readonly auth: Auth | undefined;
  readonly client: Client;
  /** Whether a handler made it, on behalf of the client's own request. */
  readonly nested: boolean;
  /** The most bytes that the client is known to take in one answer. */
  readonly maxResponseSize: number | undefined;
  /** Made when it is first read, since that costs as much as the rest of a read. */
  readonly signal: AbortSignal;
  readonly isAborted: boolean;
  readonly origin: Origin;
  /** Present where the request can be answered with a call for input, and then comes again. */
  readonly carrier: Carrier | undefined;
  log(level: LoggingLevel, data: unknown, logger?: string, _meta?: object): void;
  progress(progress: number, total?: number, message?: string, _meta?: object): void;
  ask(key: string, question: Question): Promise<unknown>;
  /** Replaces the server's deadline with an entry's own, where it has one. */
  limitTime(timeoutMs: number | undefined): void;
  /** Waits until the budget has memory for an answer of this size. It replaces an earlier reservation. */
  reserve(bytes: number): Awaitable<void>;
  /** Throws if the transport carried a copy of a tool's argument that differs from it. */
  checkMirroredParam?(name: string, value: unknown): void;
  /** Hears that the handler has used other resources, or their rules, as this caller. */
  consulted?(): void;
  /** Counts a handler under middleware, which may answer before it, until what this gives is called. */
  countHandler(): () => void;
}

/** Keeps a request that was cancelled while it waited from starting anything. */
export function throwIfAborted(request: McpRequest): void {
  if (request.isAborted) request.signal.throwIfAborted();
}

/** The W3C trace context in a request's `_meta`, as the client wrote it. */
export interface Trace {
  readonly traceparent?: string;
  readonly tracestate?: string;
  readonly baggage?: string;
}

const TRACE_FIELDS = ['traceparent', 'tracestate', 'baggage'];

const traces = new WeakMap<object, Trace>();

/** A request's trace context. It is one object for middleware and observers, which lets them meet. */
export function traceOf(request: object, params: JsonObject): Trace {
  let trace = traces.get(request);
  if (!trace) {
    const meta = Object(params._meta);
    const given = TRACE_FIELDS.filter((name) => typeof meta[name] === 'string');
    trace = Object.fromEntries(given.map((name) => [name, meta[name]]));
    traces.set(request, trace);
  }
  return trace;
}
