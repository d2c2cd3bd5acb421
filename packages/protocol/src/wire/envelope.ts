import type { JSONRPCErrorObject, RequestId } from '../index.ts';
import { isObject, type JsonObject, toWire } from './json.ts';

export function isId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

/** Whether a message is an answer, and neither a request nor a notification. */
export function isResponse(message: JsonObject): boolean {
  return (
    message.method === undefined && (message.result !== undefined || message.error !== undefined)
  );
}

/** What keeps a parsed value from being a JSON-RPC message, if anything. */
export function envelopeProblem(message: unknown): string | undefined {
  if (!isObject(message)) return 'a message must be a JSON object';
  // Never answered, however odd: two peers could otherwise trade errors for ever.
  if (isResponse(message)) return undefined;
  if (message.jsonrpc !== '2.0') return 'jsonrpc must be "2.0"';
  if (typeof message.method !== 'string') return 'method must be a string';
  if (message.id !== undefined && !isId(message.id)) return 'id must be a string or a safe integer';
  // A notification gets no answer, even to say that its parameters are wrong.
  if (message.id !== undefined && !isObject(message.params ?? {}))
    return 'params must be an object';
  return undefined;
}

/** The same, for a batch from a client of that revision. */
export function batchProblem(
  { length }: readonly unknown[],
  revision: string | undefined,
  { requestsInFlight: most }: { readonly requestsInFlight: number },
): string | undefined {
  if (revision !== '2025-03-26')
    return 'Batches belong to revision 2025-03-26 only. Send one message at a time.';
  if (length === 0 || length > most)
    return `A batch holds from 1 to ${most} messages (limits.requestsInFlight)`;
}

/** The id of a request, where the message is one and its id can be read. */
export function idOf(message: unknown): RequestId | undefined {
  return isObject(message) && !isResponse(message) && isId(message.id) ? message.id : undefined;
}

/** A notification, as text to send. */
export function notification(method: string, params?: JsonObject): string {
  return toWire({ jsonrpc: '2.0', method, params });
}

/** An error answer, as text to send. */
export function errorResponse(
  id: RequestId | null | undefined,
  { message, data, code: ownCode }: JSONRPCErrorObject,
  code = ownCode,
): string {
  try {
    return toWire({ jsonrpc: '2.0', id, error: { code, message, data } });
  } catch {
    // Data that JSON cannot hold, such as a cycle, must not cost the client its answer.
    return toWire({ jsonrpc: '2.0', id, error: { code, message } });
  }
}
