import type { RequestId } from '@mcp-resources/protocol';
import type { ResourceError } from './errors.ts';
import { type JsonObject, stringify } from './json.ts';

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
