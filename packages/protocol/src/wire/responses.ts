import { type LegacyRevision, MetaKey } from '../constants.ts';
import type { Implementation, RequestId } from '../index.ts';
import { holdsBase64 } from './contents.ts';
import { downgradeResult } from './downgrade.ts';
import { isObject, type JsonObject, stringify, toWire } from './json.ts';

/** The answer to a legacy request, with its result in the client's revision. */
export function legacyResponse(
  id: RequestId,
  method: string,
  result: object,
  revision: LegacyRevision,
): string {
  return resultResponse(id, fieldsOf(downgradeResult(method, result, revision) as JsonObject));
}

/**
 * Gives the function that writes the answer to a modern request: its result, plus whichever of the
 * revision's common fields it lacks. Those are written as text: one `JSON.stringify` of the whole
 * makes a read slower by about a tenth.
 */
export function modernResponder(
  info: Implementation,
): (
  id: RequestId,
  result: JsonObject,
  cache?: { ttlMs?: number; scope?: 'public' | 'private' },
) => string {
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

/** The answer to a request, around the JSON of its result's fields. */
function resultResponse(id: RequestId, fields: string): string {
  return `{"jsonrpc":"2.0","id":${typeof id === 'number' ? id : stringify(id)},"result":{${fields}}}`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const ESCAPED = /["\\\0-\x1f\ud800-\udfff]/;

/** `toWire`, but quicker for text that needs no escapes. */
function quote(text: string): string {
  return ESCAPED.test(text) ? toWire(text) : `"${text}"`;
}

/**
 * The fields of a result as JSON, without its braces. The usual read is written by hand, since
 * `JSON.stringify` would take a fifth of its time, and cutting the braces off copies a large one.
 */
function fieldsOf(result: JsonObject): string {
  const part = onlyPartOf(result);
  const body = part && bodyOf(part);
  if (body && typeof part.uri === 'string' && typeof part.mimeType === 'string')
    return `"contents":[{"uri":${quote(part.uri)},"mimeType":${quote(part.mimeType)},${body}}]`;
  const json = toWire(result);
  return json.startsWith('{') ? json.slice(1, -1) : '';
}

function bodyOf(part: JsonObject): string | undefined {
  if (typeof part.text === 'string') return `"text":${quote(part.text)}`;
  return holdsBase64(part) ? `"blob":"${part.blob}"` : undefined;
}

/** The part of a result that holds nothing else, if it has three fields. */
function onlyPartOf(result: JsonObject): JsonObject | undefined {
  const { contents } = result;
  if (!Array.isArray(contents) || contents.length !== 1 || !hasFields(result, 1)) return undefined;
  return hasFields(contents[0], 3) ? contents[0] : undefined;
}

function hasFields(value: unknown, count: number): boolean {
  const isPlain =
    isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain && Object.keys(value).length === count;
}
