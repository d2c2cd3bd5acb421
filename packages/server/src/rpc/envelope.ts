import type { RequestId } from '@mcp-resources/protocol';
import { isObject, type JsonObject } from '../base/json.ts';
import { isId } from '../base/params.ts';

export function isResponse(message: JsonObject): boolean {
  return (
    message.method === undefined && (message.result !== undefined || message.error !== undefined)
  );
}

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

/** The id of a request, where the message is one and its id can be read. */
export function idOf(message: unknown): RequestId | undefined {
  return isObject(message) && !isResponse(message) && isId(message.id) ? message.id : undefined;
}
