import type { Auth } from '../auth.ts';
import type { Awaitable } from '../awaitable.ts';
import type { Client } from '../context.ts';
import { HandlerError } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
import type { Call } from './call.ts';
import type { Method } from './methods.ts';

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
  /** Aborts on cancellation, disconnect and shutdown. */
  readonly signal: AbortSignal;
}

/** Wraps a method. Return the result of `next()` or one of your own, or throw. */
export type Middleware = (
  request: MiddlewareRequest,
  next: () => Promise<Record<string, unknown>>,
) => Awaitable<Record<string, unknown>>;

/** Runs a method, whose parameters have passed its check, inside the server's middleware. */
export function invoke(
  name: string,
  method: Method,
  params: JsonObject,
  call: Call,
): Awaitable<object> {
  const { middleware } = call.core;
  if (middleware.length === 0) return method.run(params as never, call);

  const request: MiddlewareRequest = {
    method: name,
    params,
    auth: call.auth,
    client: call.client,
    get signal() {
      return call.signal;
    },
  };
  const from = async (index: number): Promise<JsonObject> => {
    const layer = middleware[index];
    if (!layer) {
      call.checkNotDone();
      return (await method.run(request.params as never, call)) as JsonObject;
    }
    const result = await layer(request, () => from(index + 1));
    if (!isObject(result))
      throw new HandlerError('Middleware must return a result, such as that of next()');
    return result;
  };
  return from(0);
}
