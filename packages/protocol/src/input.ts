import * as z from 'zod';
import {
  type ElicitRequest,
  ElicitRequestSchema,
  type ElicitResult,
  ElicitResultSchema,
} from './elicitation.ts';
import { anyResult, RequestParamsSchema } from './meta.ts';
import type { Schema } from './primitives.ts';
import {
  type ListRootsRequest,
  ListRootsRequestSchema,
  type ListRootsResult,
  ListRootsResultSchema,
} from './roots.ts';
import {
  type CreateMessageRequest,
  CreateMessageRequestSchema,
  type CreateMessageResult,
  CreateMessageResultSchema,
} from './sampling.ts';

/** Something that a server needs from the client before it can answer. */
export type InputRequest = CreateMessageRequest | ListRootsRequest | ElicitRequest;
/** Validates {@link InputRequest}. */
export const InputRequestSchema: Schema<InputRequest> = z.discriminatedUnion('method', [
  CreateMessageRequestSchema,
  ListRootsRequestSchema,
  ElicitRequestSchema,
]);

/** The client's answer to an {@link InputRequest}. */
export type InputResponse = CreateMessageResult | ListRootsResult | ElicitResult;
/** Validates {@link InputResponse}. */
export const InputResponseSchema: Schema<InputResponse> = z.union([
  CreateMessageResultSchema,
  ListRootsResultSchema,
  ElicitResultSchema,
]);

/** What a server needs, under keys of its choosing. */
export type InputRequests = z.infer<typeof InputRequestsSchema>;
/** Validates {@link InputRequests}. */
export const InputRequestsSchema = z.record(z.string(), InputRequestSchema);

/** The client's answers, under the keys of the {@link InputRequests}. */
export type InputResponses = z.infer<typeof InputResponsesSchema>;
/** Validates {@link InputResponses}. */
export const InputResponsesSchema = z.record(z.string(), InputResponseSchema);

/** Tells the client to try again, with answers to `inputRequests` and the same `requestState`. */
export type InputRequiredResult = z.infer<typeof InputRequiredResultSchema>;
/** Validates {@link InputRequiredResult}. */
export const InputRequiredResultSchema = anyResult
  .extend({
    // Required here: with no required field, any malformed result would pass as this one.
    resultType: z.literal('input_required'),
    inputRequests: InputRequestsSchema.optional(),
    requestState: z.string().optional(),
  })
  .refine(
    (result) => result.inputRequests !== undefined || result.requestState !== undefined,
    'Invalid input: expected inputRequests or requestState',
  );

/** What a request adds when it follows an {@link InputRequiredResult}. */
export type InputResponseRequestParams = z.infer<typeof InputResponseRequestParamsSchema>;
/** Validates {@link InputResponseRequestParams}. */
export const InputResponseRequestParamsSchema = RequestParamsSchema.extend({
  inputResponses: InputResponsesSchema.optional(),
  requestState: z.string().optional(),
});
