import * as z from 'zod';
import { BaseMetadataSchema } from './common.ts';
import { request, resultResponse } from './envelope.ts';
import { anyResult, RequestParamsSchema } from './meta.ts';
import { object, uriTemplate } from './primitives.ts';

/** Names the resource template whose variable is being completed. */
export type ResourceTemplateReference = z.infer<typeof ResourceTemplateReferenceSchema>;
/** Validates {@link ResourceTemplateReference}. */
export const ResourceTemplateReferenceSchema = object({
  type: z.literal('ref/resource'),
  uri: uriTemplate,
});

/** Names the prompt whose argument is being completed. */
export type PromptReference = z.infer<typeof PromptReferenceSchema>;
/** Validates {@link PromptReference}. */
export const PromptReferenceSchema = BaseMetadataSchema.extend({ type: z.literal('ref/prompt') });

/** The value typed so far, and in `context` the arguments already chosen. */
export type CompleteRequestParams = z.infer<typeof CompleteRequestParamsSchema>;
/** Validates {@link CompleteRequestParams}. */
export const CompleteRequestParamsSchema = RequestParamsSchema.extend({
  ref: z.discriminatedUnion('type', [PromptReferenceSchema, ResourceTemplateReferenceSchema]),
  argument: object({ name: z.string(), value: z.string() }),
  context: object({ arguments: z.record(z.string(), z.string()).optional() }).optional(),
});

/** Asks for ways to finish a value. */
export type CompleteRequest = z.infer<typeof CompleteRequestSchema>;
/** Validates {@link CompleteRequest}. */
export const CompleteRequestSchema = request('completion/complete', CompleteRequestParamsSchema);

/** Up to 100 ways to finish a value. */
export type CompleteResult = z.infer<typeof CompleteResultSchema>;
/** Validates {@link CompleteResult}. */
export const CompleteResultSchema = anyResult.extend({
  completion: object({
    values: z.array(z.string()).max(100),
    total: z.int().optional(),
    hasMore: z.boolean().optional(),
  }),
});

/** The response to `completion/complete`. */
export type CompleteResultResponse = z.infer<typeof CompleteResultResponseSchema>;
/** Validates {@link CompleteResultResponse}. */
export const CompleteResultResponseSchema = resultResponse(CompleteResultSchema);
