import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { both, type Visibility, visibility } from '../../base/auth.ts';
import { HandlerError, invalidParams, methodNotFound, type Report } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { checkCacheHint, type Limits, publicBesideRule } from '../../base/options.ts';
import { withOutcome } from '../../base/outcome.ts';
import * as is from '../../base/params.ts';
import { explain, type Validate, validator } from '../../base/schema.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import type { Answer, Method } from '../../dispatch/methods.ts';
import { asOwner, type Owner } from '../../dispatch/owner.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import {
  ANY,
  BOOLEAN,
  checkDefinition,
  DURATION,
  FUNCTION,
  OBJECT,
} from '../catalog/check-definition.ts';
import type {
  ExtensionCaller,
  ExtensionContext,
  ExtensionMethod,
  KeptCaller,
} from './definition.ts';

/** What only a higher layer can do with a request. `visibleTo` is the method's own rule. */
export interface Wire<Request extends McpRequest = McpRequest> {
  callerOf(request: Request, visibleTo: Visibility | undefined): ExtensionCaller;
  keep(request: Request, visibleTo: Visibility | undefined): KeptCaller;
  notify(request: Request, method: string, params: JsonObject): Promise<void>;
}

/** What the methods of one extension share. */
export interface Extension {
  readonly owner: Owner | undefined;
  readonly isModernOnly: boolean;
  readonly broadcast: ExtensionContext['broadcast'];
}

export interface ExtensionParts {
  readonly wire: Wire;
  readonly mentions: Mentions;
  readonly limits: Limits;
  readonly report: Report;
}

const FIELDS = {
  call: FUNCTION,
  allow: FUNCTION,
  params: ANY,
  cache: OBJECT,
  timeoutMs: DURATION,
  streams: BOOLEAN,
};

/** An extension's method, with validation, rules and a context like any of the protocol's. */
export function extensionMethod(
  name: string,
  definition: ExtensionMethod,
  { owner, isModernOnly, broadcast }: Extension,
  { wire, mentions, limits, report }: ExtensionParts,
): Method<JsonObject, McpRequest> {
  const label = `Method ${name}`;
  checkDefinition(label, definition, FIELDS);
  const { params: schema, cache, timeoutMs, streams } = definition;
  checkCacheHint(cache);
  const visibleTo = both(owner?.visibleTo, visibility(definition, report));
  if (visibleTo && cache?.scope === 'public') throw publicBesideRule(label);
  const validateParams: Validate = schema
    ? validator(schema, label, report)
    : (value) => ({ value });

  const contextOf = (request: McpRequest) => {
    // A stream's is made at once, since that counts it against the limits.
    let caller = streams ? wire.callerOf(request, visibleTo) : undefined;
    const context = Object.assign(new HandlerContext(request, mentions), {
      id: request.id,
      keep: () => wire.keep(request, visibleTo),
      notify: (method: string, params: JsonObject) => wire.notify(request, method, params),
      broadcast,
    });
    const get = () => (caller ??= wire.callerOf(request, visibleTo));
    Object.defineProperty(context, 'caller', { enumerable: true, get });
    return { context: context as HandlerContext & ExtensionContext, hasLooked: () => !!caller };
  };

  const call = async (
    params: JsonObject,
    request: McpRequest,
    { context, hasLooked }: ReturnType<typeof contextOf>,
  ): Promise<Answer> => {
    const { _meta, ...own } = params;
    const checked = await validateParams(own);
    if (checked.issues) throw invalidParams(`Invalid params: ${explain(checked.issues)}`);
    throwIfAborted(request);
    const result = (await definition.call(checked.value as JsonObject, context)) ?? {};
    if (!isObject(result)) throw new HandlerError(`${label} must return an object`);
    const isPersonal = HandlerContext.isPersonal(context) || hasLooked();
    return { result, cache: isPersonal ? { ttlMs: cache?.ttlMs } : cache };
  };

  return {
    // What is denied must look absent whatever its parameters, so they are checked after the rule.
    check: is.object,
    cacheable: cache !== undefined,
    isStream: streams === true,
    async run(params, request) {
      if (isModernOnly && request.revision !== MODERN_REVISION)
        throw methodNotFound(name, request.revision);
      const made = contextOf(request);
      if ((await visibleTo?.(request.auth)) === false) {
        throw withOutcome('denied', methodNotFound(name, request.revision));
      }
      is.document(params, 'params', limits);
      request.limitTime(timeoutMs);
      return asOwner({ owner }, { method: name, params }, request, () =>
        call(params, request, made),
      );
    },
  };
}
