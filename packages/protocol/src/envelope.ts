import * as z from 'zod';
import { RequestIdSchema } from './common.ts';
import { JSONRPC_VERSION } from './constants.ts';
import { object } from './primitives.ts';

/** The fields that make a call a JSON-RPC request. */
export const envelope = { jsonrpc: z.literal(JSONRPC_VERSION), id: RequestIdSchema };

/** Refuses a field that would otherwise survive as unknown. It stays out of the inferred type. */
export function without(field: string): object {
  return { [field]: z.never().optional() };
}

/** A request for one method. */
export function request<Method extends string, Params extends z.ZodType>(
  method: Method,
  params: Params,
) {
  return object({ ...envelope, method: z.literal(method), params });
}

/** A request that a server makes: a JSON-RPC request in legacy revisions, a bare call since. */
export function inputRequest<Method extends string, Params extends z.ZodType>(
  method: Method,
  params: Params,
) {
  return object({
    jsonrpc: envelope.jsonrpc.optional(),
    id: envelope.id.optional(),
    method: z.literal(method),
    params,
  });
}

/** A notification of one method. */
export function notification<Method extends string, Params extends z.ZodType>(
  method: Method,
  params: Params,
) {
  return object({ jsonrpc: envelope.jsonrpc, ...without('id'), method: z.literal(method), params });
}

/** A response that succeeded. */
export function resultResponse<Result extends z.ZodType>(result: Result) {
  return object({ ...envelope, result, ...without('error') });
}

/** A response that failed. JSON-RPC sends a null `id` where MCP leaves it out, so both pass. */
export function errorResponse<Failure extends z.ZodType>(error: Failure) {
  return object({ ...envelope, id: envelope.id.nullish(), error, ...without('result') });
}
