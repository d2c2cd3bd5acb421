import { toWire } from '@mcp-resources/protocol/wire';
import { holdsBase64 } from '../base/content.ts';
import type { JsonObject } from '../base/json.ts';
import { isPlainObject } from '../base/json.ts';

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
