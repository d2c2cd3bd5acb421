import * as z from 'zod';
import { MetaObjectSchema } from './common.ts';
import { inputRequest, notification } from './envelope.ts';
import { PrimitiveSchemaDefinitionSchema } from './form-fields.ts';
import { NotificationParamsSchema } from './meta.ts';
import { object, type Schema, uri } from './primitives.ts';
import { TaskAugmentedRequestParamsSchema } from './tasks.ts';

/** A form for the user to fill in. `task` and `_meta` are legacy only. */
export type ElicitRequestFormParams = z.infer<typeof ElicitRequestFormParamsSchema>;
/** Validates {@link ElicitRequestFormParams}. */
export const ElicitRequestFormParamsSchema = TaskAugmentedRequestParamsSchema.extend({
  mode: z.literal('form').optional(),
  message: z.string(),
  requestedSchema: object({
    $schema: z.string().optional(),
    type: z.literal('object'),
    properties: z.record(z.string(), PrimitiveSchemaDefinitionSchema),
    required: z.array(z.string()).optional(),
  }),
});

/** A page for the user to visit. `elicitationId`, `task` and `_meta` are legacy only. */
export type ElicitRequestURLParams = z.infer<typeof ElicitRequestURLParamsSchema>;
/** Validates {@link ElicitRequestURLParams}. */
export const ElicitRequestURLParamsSchema = TaskAugmentedRequestParamsSchema.extend({
  mode: z.literal('url'),
  message: z.string(),
  url: uri,
  elicitationId: z.string().optional(),
});

/** What to ask of the user: a form or a visit to a page. */
export type ElicitRequestParams = ElicitRequestFormParams | ElicitRequestURLParams;
/** Validates {@link ElicitRequestParams}. */
export const ElicitRequestParamsSchema: Schema<ElicitRequestParams> = z.discriminatedUnion('mode', [
  ElicitRequestFormParamsSchema,
  ElicitRequestURLParamsSchema,
]);

/** Asks the user for input. `jsonrpc` and `id` are legacy only. */
export type ElicitRequest = z.infer<typeof ElicitRequestSchema>;
/** Validates {@link ElicitRequest}. */
export const ElicitRequestSchema = inputRequest('elicitation/create', ElicitRequestParamsSchema);

/** The user's answer. An accepted form has `content`. */
export type ElicitResult = z.infer<typeof ElicitResultSchema>;
/** Validates {@link ElicitResult}. */
export const ElicitResultSchema = object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
    .optional(),
  _meta: MetaObjectSchema.optional(),
});

/** Says that the user has finished at a URL. Revision 2025-11-25 only. */
export type ElicitationCompleteNotification = z.infer<typeof ElicitationCompleteNotificationSchema>;
/** Validates {@link ElicitationCompleteNotification}. */
export const ElicitationCompleteNotificationSchema = notification(
  'notifications/elicitation/complete',
  NotificationParamsSchema.extend({ elicitationId: z.string() }),
);
