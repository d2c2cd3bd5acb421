import type { RequestId } from '@mcp-resources/protocol';
import type { Revision } from '@mcp-resources/protocol/constants';
import { type Auth, both, type Visibility } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { HandlerError } from '../base/errors.ts';
import { copyOf, isObject, type JsonObject } from '../base/json.ts';
import { lazyProperty } from '../base/lazy-property.ts';
import type { Client } from './context.ts';
import type { Answer, Method } from './methods.ts';
import { bothRedact, type Redact, redactResult } from './redact.ts';
import { type McpRequest, type Trace, throwIfAborted, traceOf } from './request.ts';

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
  readonly id: string | number;
  /** The revision of the protocol that the client speaks. */
  readonly revision: string;
  /** The template, or fixed URI, of the resource that the request is for, if any matches. */
  readonly template: string | undefined;
  /** Whether a tool, a prompt or another handler made the request, and not the client. */
  readonly nested: boolean;
  /** The client's trace context. The request's event has the same object, so it can key a `WeakMap`. */
  readonly trace: Trace;
}

/**
 * Wraps a method, to observe, wait, refuse by throwing, or amend the result of `next()`. It cannot
 * supply or change a resource's contents: use `memo` to keep them, and `redact` to rewrite them.
 */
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

/** Middleware did what only `memo` or `redact` can do safely. */
export class MiddlewareError extends HandlerError {
  constructor(what: string) {
    super(
      `Middleware cannot ${what}. To keep a resource's results use memo, and to change its text use redact.`,
    );
  }
}

/**
 * Runs `handle` inside layers of middleware, the first outermost. They see only its result. Those
 * that run behind the access rules may answer in its place, unless that is with a resource's contents.
 */
export async function runMiddleware(
  layers: readonly Middleware[],
  view: MiddlewareRequest,
  request: McpRequest,
  handle: () => Awaitable<Answer>,
  isBehindRules = false,
): Promise<Answer> {
  const isRead = view.method === 'resources/read';
  let inner: Answer | undefined;

  const runHandler = async (): Promise<JsonObject> => {
    const finished = request.countHandler();
    try {
      throwIfAborted(request);
      inner = await handle();
    } finally {
      finished();
    }
    // Copies, so that a change in place shows, and reaches nothing that is kept.
    const result = inner.result as JsonObject;
    return isRead ? { ...result, contents: copyOf(result.contents) } : result;
  };

  const from = (index: number): Promise<JsonObject> => {
    const layer = layers[index];
    return layer ? through(layer, view, () => from(index + 1)) : runHandler();
  };

  const result = await from(0);
  if (!inner) {
    if (isRead || !isBehindRules) throw new MiddlewareError('answer in place of next()');
    return { result };
  }
  if (!isRead) return { ...inner, result };
  const { contents } = inner.result as JsonObject;
  if (!isSame(result.contents, contents)) throw new MiddlewareError("change a resource's contents");
  return { ...inner, result: { ...result, contents } };
}

async function through(layer: Middleware, ...args: Parameters<Middleware>): Promise<JsonObject> {
  const result = await layer(...args);
  if (isObject(result)) return result;
  throw new HandlerError('Middleware must return a result, such as that of next()');
}

function isSame(a: unknown, b: unknown): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const keys = Object.keys({ ...a, ...b });
  return keys.every((key) => isSame(Reflect.get(a, key), Reflect.get(b, key)));
}

/** A mounted module, as its entries know it. What the server registers itself has no owner. */
export class Owner {
  /** Its `allow`, together with that of each module around it. */
  readonly visibleTo: Visibility | undefined;
  /** Its `redact`, and then that of each module around it. */
  readonly redact: Redact | undefined;
  readonly #own: Middleware[] = [];
  readonly #outer: Owner | undefined;

  constructor(outer: Owner | undefined, visibleTo: Visibility | undefined, redact?: Redact) {
    this.#outer = outer;
    this.redact = bothRedact(redact, outer?.redact);
    this.visibleTo = both(outer?.visibleTo, visibleTo);
  }

  /** The middleware of the modules around it, and then its own. */
  get middleware(): readonly Middleware[] {
    return this.#outer ? [...this.#outer.middleware, ...this.#own] : this.#own;
  }

  use(middleware: Middleware): void {
    this.#own.push(checkMiddleware(middleware));
  }
}

interface Target {
  readonly method: string;
  readonly params: object;
  readonly template?: string;
  /** Says that the handler gives only what has been through the module's `redact`. */
  readonly isRedacted?: boolean;
}

/** Runs an entry's handler under its module's `redact` and middleware, which cannot change what was allowed. */
export function asOwner(
  { owner }: { readonly owner: Owner | undefined },
  target: Target,
  request: McpRequest,
  handle: () => Awaitable<Answer>,
): Awaitable<Answer> {
  if (!owner) return handle();
  const { middleware, redact } = owner;
  const run = redact && !target.isRedacted ? () => redacted(handle(), redact, request) : handle;
  if (middleware.length === 0) return run();
  const params = copyOf(target.params as JsonObject, Object.freeze);
  const view = new RequestView(target.method, params, request, () => target.template);
  Object.defineProperty(view, 'params', { writable: false });
  return runMiddleware(middleware, view, request, run, true);
}

async function redacted(
  pending: Awaitable<Answer>,
  redact: Redact,
  { auth }: McpRequest,
): Promise<Answer> {
  const { result, cache, error } = await pending;
  const shown = await redactResult(result as JsonObject, redact, auth);
  return { result: shown, cache: cache && { ttlMs: cache.ttlMs }, error };
}
