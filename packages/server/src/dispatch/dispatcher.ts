import type { ListOptions } from '@mcp-resources/model-tools';
import { paramsProblem } from '@mcp-resources/protocol/wire';
import { type Awaitable, untilAborted } from '../base/awaitable.ts';
import { notFound, outcomeOf, refuseParams } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Limits } from '../base/options.ts';
import { outcomeOfAbort } from './deadline.ts';
import type { Answer, Method, MethodTable } from './methods.ts';
import { checkMiddleware, type Middleware, RequestView, runMiddleware } from './middleware.ts';
import { DerivedRequest, NestedRequest } from './nested-request.ts';
import type { Observers } from './observers.ts';
import type { McpRequest } from './request.ts';

interface Nesting<Params> {
  /** Says that it is all that its parent does, so it reserves memory and sets the deadline for both. */
  readonly standsIn?: boolean;
  /** Runs inside the middleware, in place of the method, which it may call as `usual`. */
  run?(
    params: Params,
    request: McpRequest,
    usual: (wanted?: ListOptions) => Awaitable<Answer>,
  ): Awaitable<Answer>;
}

/** Runs methods inside the server's middleware, for clients and for handlers alike. */
export class Dispatcher {
  readonly #middleware: Middleware[] = [];
  readonly #methods: MethodTable;
  readonly #limits: Limits;
  readonly #observers: Observers;

  constructor(methods: MethodTable, limits: Limits, observers: Observers) {
    this.#methods = methods;
    this.#limits = limits;
    this.#observers = observers;
  }

  get hasMiddleware(): boolean {
    return this.#middleware.length > 0;
  }

  use(middleware: Middleware): void {
    this.#middleware.push(checkMiddleware(middleware));
  }

  /** Runs a method whose parameters have been checked. */
  dispatch(
    name: string,
    method: Method,
    params: JsonObject,
    request: McpRequest,
  ): Awaitable<Answer> {
    if (this.#middleware.length === 0) return method.run(params as never, request as never);
    const { mapUris = (params) => params, template } = method;
    const view = new RequestView(name, params, request, template);

    // Each layer sees a URI as it is served, so that no other spelling gets round it.
    const written = new Map<string, string>();
    const asServed = (uri: string, served: string) => {
      if (!written.has(served)) written.set(served, uri);
      return served;
    };
    const asWritten = (uri: string, served: string) => {
      // A resource that was added meanwhile is not the one that middleware has judged.
      if (written.has(uri) && served !== uri) throw notFound(uri);
      return written.get(uri) ?? uri;
    };
    const layers = this.#middleware.map(
      (layer): Middleware =>
        (_, next) => {
          view.params = mapUris(view.params, asServed);
          return layer(view, next);
        },
    );
    return runMiddleware(layers, view, request, () =>
      method.run(mapUris(view.params, asWritten) as never, request as never),
    );
  }

  /** Makes a request within another, through the same checks and middleware, and gives its result. */
  async nest<Params = JsonObject>(
    name: string,
    params: JsonObject,
    parent: McpRequest,
    { standsIn, run }: Nesting<Params> = {},
  ): Promise<object> {
    const usual = this.#methods.get(name) as Method;
    const method: Method = !run
      ? usual
      : {
          ...usual,
          run: (params, request) =>
            run(params, request, (wanted) => usual.run(params, request, wanted)),
        };
    const request = standsIn ? new DerivedRequest(parent, true) : new NestedRequest(parent);
    const conclude = this.#observers.begin('nested', name, params, method, request);
    try {
      refuseParams(paramsProblem(name, params, this.#limits));
      const dispatch = () => this.dispatch(name, method, params, request);
      const answer = request instanceof NestedRequest ? request.run(dispatch) : dispatch();
      // Its handler may hang for ever, and observers must hear of it all the same.
      const { result } = await (conclude ? untilAborted(answer, parent.signal) : answer);
      conclude?.('ok');
      return result;
    } catch (error) {
      conclude?.(parent.isAborted ? outcomeOfAbort(parent.signal) : outcomeOf(error), error);
      throw error;
    }
  }
}
