import * as z from 'zod';
import { LoggingLevelSchema } from './common.ts';
import { notification, request } from './envelope.ts';
import { NotificationParamsSchema, RequestParamsSchema } from './meta.ts';

/** One log entry. */
export type LoggingMessageNotificationParams = z.infer<
  typeof LoggingMessageNotificationParamsSchema
>;
/** Validates {@link LoggingMessageNotificationParams}. */
export const LoggingMessageNotificationParamsSchema = NotificationParamsSchema.extend({
  level: LoggingLevelSchema,
  logger: z.string().optional(),
  data: z.unknown(),
});

/** Sends a log entry to the client. */
export type LoggingMessageNotification = z.infer<typeof LoggingMessageNotificationSchema>;
/** Validates {@link LoggingMessageNotification}. */
export const LoggingMessageNotificationSchema = notification(
  'notifications/message',
  LoggingMessageNotificationParamsSchema,
);

/** The least severe level that the client wants. Legacy only. */
export type SetLevelRequestParams = z.infer<typeof SetLevelRequestParamsSchema>;
/** Validates {@link SetLevelRequestParams}. */
export const SetLevelRequestParamsSchema = RequestParamsSchema.extend({
  level: LoggingLevelSchema,
});

/** Sets the log level of a session. Legacy only. */
export type SetLevelRequest = z.infer<typeof SetLevelRequestSchema>;
/** Validates {@link SetLevelRequest}. */
export const SetLevelRequestSchema = request('logging/setLevel', SetLevelRequestParamsSchema);
