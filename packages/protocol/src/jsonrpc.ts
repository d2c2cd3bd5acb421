import * as z from 'zod';
import { envelope, errorResponse, resultResponse, without } from './envelope.ts';
import { PaginatedRequestParamsSchema, ResultSchema } from './meta.ts';
import { object, type Schema } from './primitives.ts';

const anyParams = z.record(z.string(), z.unknown()).optional();

/** A call that expects a response. */
export type JSONRPCRequest = z.infer<typeof JSONRPCRequestSchema>;
/** Validates {@link JSONRPCRequest}. */
export const JSONRPCRequestSchema = object({ ...envelope, method: z.string(), params: anyParams });

/** A call that gets no response. It has no `id`. */
export type JSONRPCNotification = z.infer<typeof JSONRPCNotificationSchema>;
/** Validates {@link JSONRPCNotification}. */
export const JSONRPCNotificationSchema = object({
  jsonrpc: envelope.jsonrpc,
  ...without('id'),
  method: z.string(),
  params: anyParams,
});

/** A request for one page of any list. */
export type PaginatedRequest = z.infer<typeof PaginatedRequestSchema>;
/** Validates {@link PaginatedRequest}. */
export const PaginatedRequestSchema = JSONRPCRequestSchema.extend({
  params: PaginatedRequestParamsSchema.optional(),
});

/** The `error` of a response that failed. */
export type JSONRPCErrorObject = z.infer<typeof JSONRPCErrorObjectSchema>;
/** Validates {@link JSONRPCErrorObject}. */
export const JSONRPCErrorObjectSchema = object({
  code: z.int(),
  message: z.string(),
  data: z.unknown().optional(),
});

/** A response that succeeded. */
export type JSONRPCResultResponse = z.infer<typeof JSONRPCResultResponseSchema>;
/** Validates {@link JSONRPCResultResponse}. */
export const JSONRPCResultResponseSchema = resultResponse(ResultSchema);

/** A response that failed. Its `id` is absent or null if the request's could not be read. */
export type JSONRPCErrorResponse = z.infer<typeof JSONRPCErrorResponseSchema>;
/** Validates {@link JSONRPCErrorResponse}. */
export const JSONRPCErrorResponseSchema = errorResponse(JSONRPCErrorObjectSchema);

/** The answer to a request. */
export type JSONRPCResponse = JSONRPCResultResponse | JSONRPCErrorResponse;
/** Validates {@link JSONRPCResponse}. */
export const JSONRPCResponseSchema: Schema<JSONRPCResponse> = z.union([
  JSONRPCResultResponseSchema,
  JSONRPCErrorResponseSchema,
]);

/** Any single message. Batches have schemas of their own. */
export type JSONRPCMessage =
  JSONRPCRequest | JSONRPCNotification | JSONRPCResultResponse | JSONRPCErrorResponse;
/** Validates {@link JSONRPCMessage}. */
export const JSONRPCMessageSchema: Schema<JSONRPCMessage> = z.union([
  JSONRPCRequestSchema,
  JSONRPCNotificationSchema,
  JSONRPCResultResponseSchema,
  JSONRPCErrorResponseSchema,
]);

/** Several calls sent as one. Revision 2025-03-26 only. */
export type JSONRPCBatchRequest = z.infer<typeof JSONRPCBatchRequestSchema>;
/** Validates {@link JSONRPCBatchRequest}. */
export const JSONRPCBatchRequestSchema = z
  .array(z.union([JSONRPCRequestSchema, JSONRPCNotificationSchema]))
  .min(1);

/** The answers to a batch. Revision 2025-03-26 only. */
export type JSONRPCBatchResponse = z.infer<typeof JSONRPCBatchResponseSchema>;
/** Validates {@link JSONRPCBatchResponse}. */
export const JSONRPCBatchResponseSchema = z.array(JSONRPCResponseSchema).min(1);
