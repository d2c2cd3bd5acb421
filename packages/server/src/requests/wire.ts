import type { RequestId } from '@mcp-resources/protocol';
import type { ResourceError } from '../errors.ts';
import { type JsonObject, stringify } from '../json.ts';
import type { CloseReason, Refusal } from '../transport/seam.ts';

/** Where the answer to one message goes. Exactly one of its methods is called. */
export interface Responder {
  reply(json: string, refusal?: Refusal): void;
  /** Says that there will be no answer. */
  dismiss(reason: CloseReason): void;
}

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

/** A responder for each of a batch's messages, which together give one answer. */
export function batchResponder(size: number, outer: Responder): Responder {
  const answers: string[] = [];
  let left = size;
  const settle = (reason: CloseReason) => {
    if (--left > 0) return;
    if (answers.length > 0) outer.reply(`[${answers.join(',')}]`);
    else outer.dismiss(reason);
  };
  return {
    reply(json) {
      answers.push(json);
      settle('finished');
    },
    dismiss: settle,
  };
}
