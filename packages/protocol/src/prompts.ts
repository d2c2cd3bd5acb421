import * as z from 'zod';
import { BaseMetadataSchema, IconsSchema, MetaObjectSchema, RoleSchema } from './common.ts';
import { ContentBlockSchema } from './content.ts';
import { notification, request, resultResponse } from './envelope.ts';
import { InputRequiredResultSchema, InputResponseRequestParamsSchema } from './input.ts';
import {
  anyResult,
  listResult,
  NotificationParamsSchema,
  PaginatedRequestParamsSchema,
} from './meta.ts';
import { object } from './primitives.ts';

/** Describes a value that a prompt takes. */
export type PromptArgument = z.infer<typeof PromptArgumentSchema>;
/** Validates {@link PromptArgument}. */
export const PromptArgumentSchema = BaseMetadataSchema.extend({
  description: z.string().optional(),
  required: z.boolean().optional(),
});

/** Describes a prompt that a server offers. */
export type Prompt = z.infer<typeof PromptSchema>;
/** Validates {@link Prompt}. */
export const PromptSchema = object({
  ...BaseMetadataSchema.shape,
  ...IconsSchema.shape,
  description: z.string().optional(),
  arguments: z.array(PromptArgumentSchema).optional(),
  _meta: MetaObjectSchema.optional(),
});

/** One turn of a prompt. */
export type PromptMessage = z.infer<typeof PromptMessageSchema>;
/** Validates {@link PromptMessage}. */
export const PromptMessageSchema = object({ role: RoleSchema, content: ContentBlockSchema });

/** Asks for a page of prompts. */
export type ListPromptsRequest = z.infer<typeof ListPromptsRequestSchema>;
/** Validates {@link ListPromptsRequest}. */
export const ListPromptsRequestSchema = request(
  'prompts/list',
  PaginatedRequestParamsSchema.optional(),
);

/** A page of prompts. */
export type ListPromptsResult = z.infer<typeof ListPromptsResultSchema>;
/** Validates {@link ListPromptsResult}. */
export const ListPromptsResultSchema = listResult.extend({ prompts: z.array(PromptSchema) });

/** The response to `prompts/list`. */
export type ListPromptsResultResponse = z.infer<typeof ListPromptsResultResponseSchema>;
/** Validates {@link ListPromptsResultResponse}. */
export const ListPromptsResultResponseSchema = resultResponse(ListPromptsResultSchema);

/** The prompt to fill in, and its arguments. */
export type GetPromptRequestParams = z.infer<typeof GetPromptRequestParamsSchema>;
/** Validates {@link GetPromptRequestParams}. */
export const GetPromptRequestParamsSchema = InputResponseRequestParamsSchema.extend({
  name: z.string(),
  arguments: z.record(z.string(), z.string()).optional(),
});

/** Asks for the messages of a prompt. */
export type GetPromptRequest = z.infer<typeof GetPromptRequestSchema>;
/** Validates {@link GetPromptRequest}. */
export const GetPromptRequestSchema = request('prompts/get', GetPromptRequestParamsSchema);

/** A prompt, filled in. */
export type GetPromptResult = z.infer<typeof GetPromptResultSchema>;
/** Validates {@link GetPromptResult}. */
export const GetPromptResultSchema = anyResult.extend({
  description: z.string().optional(),
  messages: z.array(PromptMessageSchema),
});

/** The response to `prompts/get`: the prompt, or a call for input. */
export type GetPromptResultResponse = z.infer<typeof GetPromptResultResponseSchema>;
/** Validates {@link GetPromptResultResponse}. */
export const GetPromptResultResponseSchema = resultResponse(
  z.union([GetPromptResultSchema, InputRequiredResultSchema]),
);

/** Says that the list of prompts has changed. */
export type PromptListChangedNotification = z.infer<typeof PromptListChangedNotificationSchema>;
/** Validates {@link PromptListChangedNotification}. */
export const PromptListChangedNotificationSchema = notification(
  'notifications/prompts/list_changed',
  NotificationParamsSchema.optional(),
);
