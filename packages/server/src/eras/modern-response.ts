import type { RequestId } from '@mcp-resources/protocol';
import { MetaKey } from '@mcp-resources/protocol/constants';
import type { Core } from '../core.ts';
import { type JsonObject, stringify } from '../json.ts';
import type { CacheHint } from '../options.ts';

/**
 * The answer to a modern request: its result, plus whichever of the revision's common fields it
 * lacks. Those are written as text, since serialising them each time costs a tenth of a read.
 */
export function modernResponse(
  id: RequestId,
  result: JsonObject,
  core: Core,
  cache?: CacheHint,
): string {
  let common = result.resultType === undefined ? '"resultType":"complete",' : '';
  if (cache && result.ttlMs === undefined) common += `"ttlMs":${cache.ttlMs ?? 0},`;
  if (cache && result.cacheScope === undefined)
    common += `"cacheScope":"${cache.scope ?? 'private'}",`;

  const hasMeta = result._meta !== undefined;
  const meta = hasMeta
    ? stringify({ ...(result._meta as JsonObject), [MetaKey.ServerInfo]: core.info })
    : `{"${MetaKey.ServerInfo}":${core.infoJson}}`;
  const own = stringify(hasMeta ? { ...result, _meta: undefined } : result);
  const rest = own.startsWith('{"') ? `,${own.slice(1)}` : '}';
  return `{"jsonrpc":"2.0","id":${stringify(id)},"result":{${common}"_meta":${meta}${rest}}`;
}
