import type { RequestId } from '@mcp-resources/protocol';
import type { Revision } from '@mcp-resources/protocol/constants';
import type { Auth } from '../base/auth.ts';
import { type Awaitable, andThen, attempt } from '../base/awaitable.ts';
import { HandlerError } from '../base/errors.ts';
import { isObject, type JsonObject, lengthOfStrings } from '../base/json.ts';
import { lazyProperty } from '../base/lazy-property.ts';
import type { Client } from './context.ts';
import type { Answer, Method } from './methods.ts';
import { type McpRequest, throwIfAborted } from './request.ts';
import { type Trace, traceOf } from './trace.ts';

/** A request as middleware sees it, in either era. */
export interface MiddlewareRequest {
  /** Such as `resources/read`. */
  readonly method: string;
  /** The parameters, checked against the protocol. Middleware may change or replace them. */
  params: Record<string, unknown>;
  /** The caller. */
  readonly auth: Auth | undefined;
  /** The client. */
  readonly client: Client;
  /** Aborts on cancellation, disconnect, a deadline and shutdown. */
  readonly signal: AbortSignal;
  /** The JSON-RPC id. A nested request has that of the client's request. */
  readonly id?: string | number;
  /** The revision of the protocol that the client speaks. */
  readonly revision?: string;
  /** The template, or fixed URI, of the resource that the request is for, if any matches. */
  readonly template?: string | undefined;
  /** Whether a tool, a prompt or another handler made the request, and not the client. */
  readonly nested?: boolean;
  /** The client's trace context. The request's event has the same object, so it can key a `WeakMap`. */
  readonly trace?: Trace;
}

/** Wraps a method. Return the result of `next()` or one of your own, or throw. */
export type Middleware = (
  request: MiddlewareRequest,
  next: () => Promise<Record<string, unknown>>,
) => Awaitable<Record<string, unknown>>;

/** What middleware sees of a request. Spreading it keeps every part but `trace`. */
export class RequestView implements MiddlewareRequest {
  declare readonly signal: AbortSignal;
  declare readonly template: string | undefined;
  readonly method: string;
  params: JsonObject;
  readonly auth: Auth | undefined;
  readonly client: Client;
  readonly id: RequestId;
  readonly revision: Revision;
  readonly nested: boolean;
  readonly #request: McpRequest;
  readonly #templateOf: Method['template'];

  static readonly #addSignal = lazyProperty<RequestView>('signal', function () {
    return this.#request.signal;
  });

  static readonly #addTemplate = lazyProperty<RequestView>('template', function () {
    return this.#templateOf?.(this.params);
  });

  constructor(
    method: string,
    params: JsonObject,
    request: McpRequest,
    templateOf: Method['template'],
  ) {
    this.method = method;
    this.params = params;
    this.auth = request.auth;
    this.client = request.client;
    this.id = request.id;
    this.revision = request.revision;
    this.nested = request.nested;
    this.#request = request;
    this.#templateOf = templateOf;
    RequestView.#addSignal(this);
    RequestView.#addTemplate(this);
  }

  get trace(): Trace {
    return traceOf(this.#request, this.params);
  }
}

export function checkMiddleware(middleware: Middleware): Middleware {
  if (typeof middleware !== 'function') throw new TypeError('Middleware must be a function');
  return middleware;
}

/** Runs `handle` inside layers of middleware, the first outermost. They see only its result. */
export function runMiddleware(
  layers: readonly Middleware[],
  view: MiddlewareRequest,
  request: McpRequest,
  handle: () => Awaitable<Answer>,
): Awaitable<Answer> {
  let inner: Answer | undefined;

  const finish = (answer: Answer): JsonObject => {
    request.handlerEnded();
    inner = answer;
    return answer.result as JsonObject;
  };

  const fail = (error: unknown): never => {
    request.handlerEnded();
    throw error;
  };

  const runHandler = (): Awaitable<JsonObject> => {
    request.handlerStarted();
    const start = () => {
      throwIfAborted(request);
      return handle();
    };
    return andThen(attempt(start, fail), finish);
  };

  const from = (index: number): Awaitable<JsonObject> => {
    const layer = layers[index];
    if (!layer) return runHandler();
    return andThen(
      layer(view, async () => from(index + 1)),
      checkResult,
    );
  };

  return andThen(from(0), (result) => {
    if (inner) return { result, cache: inner.cache, error: inner.error };
    // No handler took room for this result. A cache may hold it once, but each answer is a copy.
    return andThen(request.reserve(lengthOfStrings(result)), () => ({ result }));
  });
}

function checkResult(result: unknown): JsonObject {
  if (isObject(result)) return result;
  throw new HandlerError('Middleware must return a result, such as that of next()');
}
