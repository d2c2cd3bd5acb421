import { both, visibility } from '../../base/auth.ts';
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
import { ANY, checkDefinition, DURATION, FUNCTION, OBJECT } from '../catalog/check-definition.ts';
import type { ExtensionMethod } from './definition.ts';

export interface ExtensionParts {
  readonly mentions: Mentions;
  readonly limits: Limits;
  readonly report: Report;
}

const FIELDS = { call: FUNCTION, allow: FUNCTION, params: ANY, cache: OBJECT, timeoutMs: DURATION };

/** An extension's method, with validation, rules and a context like any of the protocol's. */
export function extensionMethod(
  name: string,
  definition: ExtensionMethod,
  owner: Owner | undefined,
  { mentions, limits, report }: ExtensionParts,
): Method<JsonObject, McpRequest> {
  const label = `Method ${name}`;
  checkDefinition(label, definition, FIELDS);
  const { params: schema, cache, timeoutMs } = definition;
  checkCacheHint(cache);
  const visibleTo = both(owner?.visibleTo, visibility(definition, report));
  if (visibleTo && cache?.scope === 'public') throw publicBesideRule(label);
  const validateParams: Validate = schema
    ? validator(schema, label, report)
    : (value) => ({ value });

  const call = async (params: JsonObject, request: McpRequest): Promise<Answer> => {
    const { _meta, ...own } = params;
    const checked = await validateParams(own);
    if (checked.issues) throw invalidParams(`Invalid params: ${explain(checked.issues)}`);
    throwIfAborted(request);
    const context = new HandlerContext(request, mentions);
    const result = (await definition.call(checked.value as JsonObject, context)) ?? {};
    if (!isObject(result)) throw new HandlerError(`${label} must return an object`);
    return { result, cache: HandlerContext.isPersonal(context) ? { ttlMs: cache?.ttlMs } : cache };
  };

  return {
    // What is denied must look absent whatever its parameters, so they are checked after the rule.
    check: is.object,
    cacheable: cache !== undefined,
    async run(params, request) {
      if ((await visibleTo?.(request.auth)) === false) {
        throw withOutcome('denied', methodNotFound(name, request.revision));
      }
      is.document(params, 'params', limits);
      request.limitTime(timeoutMs);
      return asOwner({ owner }, { method: name, params }, request, () => call(params, request));
    },
  };
}
