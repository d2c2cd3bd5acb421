import type { RequestId } from '@mcp-resources/protocol';
import type { ResourceError } from './errors.ts';
import { type JsonObject, stringify } from './json.ts';

export function notification(method: string, params?: JsonObject): string {
  return stringify({ jsonrpc: '2.0', method, params });
}

export function resultResponse(id: RequestId, result: object): string {
  return stringify({ jsonrpc: '2.0', id, result });
}

export function errorResponse(
  id: RequestId | null | undefined,
  { message, data, code: ownCode }: ResourceError,
  code = ownCode,
): string {
  try {
    return stringify({ jsonrpc: '2.0', id, error: { code, message, data } });
  } catch {
    // Data that JSON cannot hold, such as a cycle, must not cost the client its answer.
    return stringify({ jsonrpc: '2.0', id, error: { code, message } });
  }
}
