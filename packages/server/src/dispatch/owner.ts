import { both, type Visibility } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { frozenCopy, type JsonObject } from '../base/json.ts';
import type { Answer } from './methods.ts';
import { checkMiddleware, type Middleware, RequestView, runMiddleware } from './middleware.ts';
import type { McpRequest } from './request.ts';

/** A mounted module, as its entries know it. What the server registers itself has no owner. */
export class Owner {
  /** Its `allow`, together with that of each module around it. */
  readonly visibleTo: Visibility | undefined;
  readonly #own: Middleware[] = [];
  readonly #outer: Owner | undefined;

  constructor(outer: Owner | undefined, visibleTo: Visibility | undefined) {
    this.#outer = outer;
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

/** Runs an entry's handler inside its module's middleware, which cannot change what was allowed. */
export function asOwner(
  { owner }: { readonly owner: Owner | undefined },
  target: { method: string; params: object; template?: string },
  request: McpRequest,
  handle: () => Awaitable<Answer>,
): Awaitable<Answer> {
  const layers = owner?.middleware;
  if (!layers?.length) return handle();
  const params = frozenCopy(target.params as JsonObject);
  const view = new RequestView(target.method, params, request, () => target.template);
  Object.defineProperty(view, 'params', { writable: false });
  return runMiddleware(layers, view, request, handle);
}
