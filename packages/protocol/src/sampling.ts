import * as z from 'zod';
import { MetaObjectSchema, RoleSchema } from './common.ts';
import {
  type AudioContent,
  AudioContentSchema,
  ContentBlockSchema,
  type ImageContent,
  ImageContentSchema,
  type TextContent,
  TextContentSchema,
} from './content.ts';
import { inputRequest } from './envelope.ts';
import { JSONObjectSchema } from './json.ts';
import { fraction, object, type Schema } from './primitives.ts';
import { TaskAugmentedRequestParamsSchema } from './tasks.ts';
import { ToolSchema } from './tool.ts';

/** A model's call of a tool. */
export type ToolUseContent = z.infer<typeof ToolUseContentSchema>;
/** Validates {@link ToolUseContent}. */
export const ToolUseContentSchema = object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  _meta: MetaObjectSchema.optional(),
});

/** The outcome of a {@link ToolUseContent}, handed back to the model. */
export type ToolResultContent = z.infer<typeof ToolResultContentSchema>;
/** Validates {@link ToolResultContent}. */
export const ToolResultContentSchema = object({
  type: z.literal('tool_result'),
  toolUseId: z.string(),
  content: z.array(ContentBlockSchema),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
  _meta: MetaObjectSchema.optional(),
});

/** One part of a message to or from a model. */
export type SamplingMessageContentBlock =
  TextContent | ImageContent | AudioContent | ToolUseContent | ToolResultContent;
/** Validates {@link SamplingMessageContentBlock}. */
export const SamplingMessageContentBlockSchema: Schema<SamplingMessageContentBlock> =
  z.discriminatedUnion('type', [
    TextContentSchema,
    ImageContentSchema,
    AudioContentSchema,
    ToolUseContentSchema,
    ToolResultContentSchema,
  ]);

/** One turn of a conversation with a model. */
export type SamplingMessage = z.infer<typeof SamplingMessageSchema>;
/** Validates {@link SamplingMessage}. */
export const SamplingMessageSchema = object({
  role: RoleSchema,
  content: z.union([SamplingMessageContentBlockSchema, z.array(SamplingMessageContentBlockSchema)]),
  _meta: MetaObjectSchema.optional(),
});

/** Suggests a model by a part of its name. */
export type ModelHint = z.infer<typeof ModelHintSchema>;
/** Validates {@link ModelHint}. */
export const ModelHintSchema = object({ name: z.string().optional() });

/** What the server values in a model. Each priority runs from 0 to 1. */
export type ModelPreferences = z.infer<typeof ModelPreferencesSchema>;
/** Validates {@link ModelPreferences}. */
export const ModelPreferencesSchema = object({
  hints: z.array(ModelHintSchema).optional(),
  costPriority: fraction.optional(),
  speedPriority: fraction.optional(),
  intelligencePriority: fraction.optional(),
});

/** Whether the model may, must or must not call a tool. */
export type ToolChoice = z.infer<typeof ToolChoiceSchema>;
/** Validates {@link ToolChoice}. */
export const ToolChoiceSchema = object({ mode: z.enum(['auto', 'required', 'none']).optional() });

/** A conversation for the client's model to continue. `task` and `_meta` are legacy only. */
export type CreateMessageRequestParams = z.infer<typeof CreateMessageRequestParamsSchema>;
/** Validates {@link CreateMessageRequestParams}. */
export const CreateMessageRequestParamsSchema = TaskAugmentedRequestParamsSchema.extend({
  messages: z.array(SamplingMessageSchema),
  modelPreferences: ModelPreferencesSchema.optional(),
  systemPrompt: z.string().optional(),
  includeContext: z.enum(['none', 'thisServer', 'allServers']).optional(),
  temperature: z.number().optional(),
  maxTokens: z.int(),
  stopSequences: z.array(z.string()).optional(),
  metadata: JSONObjectSchema.optional(),
  tools: z.array(ToolSchema).optional(),
  toolChoice: ToolChoiceSchema.optional(),
});

/** Asks the client to run its model. `jsonrpc` and `id` are legacy only. */
export type CreateMessageRequest = z.infer<typeof CreateMessageRequestSchema>;
/** Validates {@link CreateMessageRequest}. */
export const CreateMessageRequestSchema = inputRequest(
  'sampling/createMessage',
  CreateMessageRequestParamsSchema,
);

/** The model's reply. */
export type CreateMessageResult = z.infer<typeof CreateMessageResultSchema>;
/** Validates {@link CreateMessageResult}. */
export const CreateMessageResultSchema = SamplingMessageSchema.extend({
  model: z.string(),
  /** `endTurn`, `stopSequence`, `maxTokens`, `toolUse`, or a reason of the provider's own. */
  stopReason: z.string().optional(),
});
