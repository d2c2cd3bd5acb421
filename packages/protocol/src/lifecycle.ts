import * as z from 'zod';
import { ClientCapabilitiesSchema, ServerCapabilitiesSchema } from './capabilities.ts';
import { ImplementationSchema, ProgressTokenSchema, RequestIdSchema } from './common.ts';
import { notification, request, resultResponse } from './envelope.ts';
import {
  anyResult,
  CacheableResultSchema,
  NotificationParamsSchema,
  RequestParamsSchema,
} from './meta.ts';

/** Asks a server which revisions and capabilities it has. */
export type DiscoverRequest = z.infer<typeof DiscoverRequestSchema>;
/** Validates {@link DiscoverRequest}. */
export const DiscoverRequestSchema = request('server/discover', RequestParamsSchema);

/** A server's revisions and capabilities. */
export type DiscoverResult = z.infer<typeof DiscoverResultSchema>;
/** Validates {@link DiscoverResult}. */
export const DiscoverResultSchema = CacheableResultSchema.extend({
  supportedVersions: z.array(z.string()),
  capabilities: ServerCapabilitiesSchema,
  instructions: z.string().optional(),
});

/** The response to `server/discover`. */
export type DiscoverResultResponse = z.infer<typeof DiscoverResultResponseSchema>;
/** Validates {@link DiscoverResultResponse}. */
export const DiscoverResultResponseSchema = resultResponse(DiscoverResultSchema);

/** The client's side of the handshake. Legacy only. */
export type InitializeRequestParams = z.infer<typeof InitializeRequestParamsSchema>;
/** Validates {@link InitializeRequestParams}. */
export const InitializeRequestParamsSchema = RequestParamsSchema.extend({
  protocolVersion: z.string(),
  capabilities: ClientCapabilitiesSchema,
  clientInfo: ImplementationSchema,
});

/** Opens a session. Legacy only. */
export type InitializeRequest = z.infer<typeof InitializeRequestSchema>;
/** Validates {@link InitializeRequest}. */
export const InitializeRequestSchema = request('initialize', InitializeRequestParamsSchema);

/** The server's side of the handshake. Legacy only. */
export type InitializeResult = z.infer<typeof InitializeResultSchema>;
/** Validates {@link InitializeResult}. */
export const InitializeResultSchema = anyResult.extend({
  protocolVersion: z.string(),
  capabilities: ServerCapabilitiesSchema,
  serverInfo: ImplementationSchema,
  instructions: z.string().optional(),
});

/** Ends the handshake. Legacy only. */
export type InitializedNotification = z.infer<typeof InitializedNotificationSchema>;
/** Validates {@link InitializedNotification}. */
export const InitializedNotificationSchema = notification(
  'notifications/initialized',
  NotificationParamsSchema.optional(),
);

/** Asks whether the other side is still there. Legacy only. */
export type PingRequest = z.infer<typeof PingRequestSchema>;
/** Validates {@link PingRequest}. */
export const PingRequestSchema = request('ping', RequestParamsSchema.optional());

/** Which request to give up, and why. Only revision 2025-11-25 may omit `requestId`. */
export type CancelledNotificationParams = z.infer<typeof CancelledNotificationParamsSchema>;
/** Validates {@link CancelledNotificationParams}. */
export const CancelledNotificationParamsSchema = NotificationParamsSchema.extend({
  requestId: RequestIdSchema.optional(),
  reason: z.string().optional(),
});

/** Gives up a request that is under way. */
export type CancelledNotification = z.infer<typeof CancelledNotificationSchema>;
/** Validates {@link CancelledNotification}. */
export const CancelledNotificationSchema = notification(
  'notifications/cancelled',
  CancelledNotificationParamsSchema,
);

/** How far a request has come, out of `total` if that is known. */
export type ProgressNotificationParams = z.infer<typeof ProgressNotificationParamsSchema>;
/** Validates {@link ProgressNotificationParams}. */
export const ProgressNotificationParamsSchema = NotificationParamsSchema.extend({
  progressToken: ProgressTokenSchema,
  progress: z.number(),
  total: z.number().optional(),
  message: z.string().optional(),
});

/** Reports on a request that carried a progress token. */
export type ProgressNotification = z.infer<typeof ProgressNotificationSchema>;
/** Validates {@link ProgressNotification}. */
export const ProgressNotificationSchema = notification(
  'notifications/progress',
  ProgressNotificationParamsSchema,
);
