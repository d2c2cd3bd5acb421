import { both, type Visibility } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { frozenCopy, type JsonObject } from '../base/json.ts';
import type { Answer } from './methods.ts';
import { checkMiddleware, type Middleware, RequestView, runMiddleware } from './middleware.ts';
import { bothRedact, type Redact, redactResult } from './redact.ts';
import type { McpRequest } from './request.ts';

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
  const params = frozenCopy(target.params as JsonObject);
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
