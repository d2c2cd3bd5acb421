import type { Implementation, RequestId } from '@mcp-resources/protocol';
import { MetaKey } from '@mcp-resources/protocol/constants';
import type { JsonObject } from '../base/json.ts';
import { toWire } from '../base/json-rpc.ts';
import type { CacheHint } from '../base/options.ts';
import { fieldsOf, resultResponse } from '../base/result-json.ts';

/**
 * Gives the function that writes the answer to a modern request: its result, plus whichever of the
 * revision's common fields it lacks. Those are written as text: one `JSON.stringify` of the whole
 * makes a read slower by about a tenth.
 */
export function modernResponder(
  info: Implementation,
): (id: RequestId, result: JsonObject, cache?: CacheHint) => string {
  const usualMeta = toWire({ [MetaKey.ServerInfo]: info });
  return (id, result, cache) => {
    let common = result.resultType === undefined ? '"resultType":"complete",' : '';
    if (cache && result.ttlMs === undefined) common += `"ttlMs":${cache.ttlMs ?? 0},`;
    if (cache && result.cacheScope === undefined)
      common += `"cacheScope":"${cache.scope ?? 'private'}",`;

    const hasMeta = result._meta !== undefined;
    const meta = hasMeta
      ? toWire({ ...(result._meta as JsonObject), [MetaKey.ServerInfo]: info })
      : usualMeta;
    const own = fieldsOf(hasMeta ? { ...result, _meta: undefined } : result);
    return resultResponse(id, `${common}"_meta":${meta}${own && ','}${own}`);
  };
}
