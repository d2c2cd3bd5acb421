import { ErrorCode, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { patient } from '../../base/awaitable.ts';
import { HandlerError, RefusedError, ResourceError } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { type McpRequest, type Question, throwIfAborted } from '../../dispatch/request.ts';
import type { Asks, DelegateRequest } from './delegate.ts';
import type { Allowed } from './delegates.ts';

/** Hands a request to a delegate. Gives `undefined` if that does not serve it. */
export async function forward(
  { mounted, caller }: Allowed,
  { method, params: { requestState: _signed, ...given }, nested }: DelegateRequest,
  request: McpRequest,
  mentions: Mentions,
): Promise<Answer | undefined> {
  const { carrier } = request;
  const carried = carrier?.carried;
  const params = carried === undefined ? given : { ...given, requestState: carried };
  const context = Object.assign(new HandlerContext(request, mentions), {
    caller,
    log: request.log.bind(request),
    progress: request.progress.bind(request),
    // A modern client is asked in the answer, from which nothing can be withdrawn.
    ...(request.revision !== MODERN_REVISION && asksThrough(request.ask.bind(request))),
  });
  throwIfAborted(request);

  let returned: unknown;
  try {
    returned = await mounted.delegate.handle({ method, params, nested }, context);
  } catch (error) {
    throw forRevision(error, request.revision);
  }
  if (returned === undefined) return undefined;
  if (!isObject(returned)) throw new HandlerError(`A delegate must answer ${method} with a result`);

  const { resultType, ttlMs, cacheScope, ...result } = returned;
  if (resultType === 'input_required') {
    if (!carrier) throw new HandlerError(`This ${method} cannot ask the client for input`);
    const state = result.requestState;
    const requestState = typeof state === 'string' ? await carrier.carry(state) : undefined;
    return { result: { resultType, ...result, requestState } };
  }
  const isShared = !mounted.owner?.visibleTo && !HandlerContext.isPersonal(context);
  const scope = cacheScope === 'public' && isShared ? 'public' : 'private';
  const isTime = Number.isSafeInteger(ttlMs) && (ttlMs as number) > 0;
  return { result, cache: { ttlMs: isTime ? (ttlMs as number) : 0, scope } };
}

/** The three questions, each of which `send` puts to the client. */
export function asksThrough(send: (key: string, question: Question) => Promise<unknown>): Asks {
  const ask = <Result>(key: string, method: string, params: object, signal?: AbortSignal) =>
    patient(send(key, { method, params, signal } as Question)) as Promise<Result>;
  return {
    elicit: (key, params, signal) => ask(key, 'elicitation/create', params, signal),
    sample: (key, params, signal) => ask(key, 'sampling/createMessage', params, signal),
    roots: (key = 'roots', signal = undefined) => ask(key, 'roots/list', {}, signal),
  };
}

/** The protocol gives one error of a handler an HTTP status, and forbids another since 2026-07-28. */
function forRevision(error: unknown, revision: string): unknown {
  if (!(error instanceof ResourceError)) return error;
  const { code, message, data } = error;
  if (code === ErrorCode.MissingRequiredClientCapability)
    return new RefusedError('bad-request', code, message, data);
  const isRetired = code === ErrorCode.UrlElicitationRequired && revision === MODERN_REVISION;
  return isRetired ? new ResourceError(message, { data }) : error;
}
