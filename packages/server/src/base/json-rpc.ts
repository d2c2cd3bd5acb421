import type { RequestId } from '@mcp-resources/protocol';
import { holdsBase64 } from './content.ts';
import type { ResourceError } from './errors.ts';
import { isPlainObject, type JsonObject, stringify } from './json.ts';

/** JSON text for a client. Half of a character becomes U+FFFD, since strict parsers refuse it. */
export function toWire(value: unknown): string {
  const json = stringify(value);
  // `JSON.stringify` escapes only those surrogates that stand alone.
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found.length > 2 ? '\ufffd' : found));
}

export function notification(method: string, params?: JsonObject): string {
  return toWire({ jsonrpc: '2.0', method, params });
}

export function errorResponse(
  id: RequestId | null | undefined,
  { message, data, code: ownCode }: ResourceError,
  code = ownCode,
): string {
  try {
    return toWire({ jsonrpc: '2.0', id, error: { code, message, data } });
  } catch {
    // Data that JSON cannot hold, such as a cycle, must not cost the client its answer.
    return toWire({ jsonrpc: '2.0', id, error: { code, message } });
  }
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const ESCAPED = /["\\\0-\x1f\ud800-\udfff]/;

/** The answer to a request, around the JSON of its result's fields. */
export function resultResponse(id: RequestId, fields: string): string {
  return `{"jsonrpc":"2.0","id":${typeof id === 'number' ? id : stringify(id)},"result":{${fields}}}`;
}

/** `toWire`, but quicker for text that needs no escapes. */
function quote(text: string): string {
  return ESCAPED.test(text) ? toWire(text) : `"${text}"`;
}

/**
 * The fields of a result as JSON, without its braces. The usual read is written by hand, since
 * `JSON.stringify` would take a fifth of its time, and cutting the braces off copies a large one.
 */
export function fieldsOf(result: JsonObject): string {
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
  return isPlainObject(value) && Object.keys(value).length === count;
}
