import * as z from 'zod';
import { RequestIdSchema } from './common.ts';
import { MetaKey } from './constants.ts';
import { notification, request, resultResponse } from './envelope.ts';
import {
  anyResult,
  NotificationParamsSchema,
  RequestParamsSchema,
  ResultMetaObjectSchema,
} from './meta.ts';
import { object } from './primitives.ts';
import { ResourceRequestParamsSchema } from './resource-messages.ts';

/** The notifications that a subscription carries. Each kind is off unless named. */
export type SubscriptionFilter = z.infer<typeof SubscriptionFilterSchema>;
/** Validates {@link SubscriptionFilter}. */
export const SubscriptionFilterSchema = object({
  toolsListChanged: z.boolean().optional(),
  promptsListChanged: z.boolean().optional(),
  resourcesListChanged: z.boolean().optional(),
  /** The URIs of the resources to watch. */
  resourceSubscriptions: z.array(z.string()).optional(),
});

/** The notifications that the client wants. */
export type SubscriptionsListenRequestParams = z.infer<
  typeof SubscriptionsListenRequestParamsSchema
>;
/** Validates {@link SubscriptionsListenRequestParams}. */
export const SubscriptionsListenRequestParamsSchema = RequestParamsSchema.extend({
  notifications: SubscriptionFilterSchema,
});

/** Opens a stream of notifications. */
export type SubscriptionsListenRequest = z.infer<typeof SubscriptionsListenRequestSchema>;
/** Validates {@link SubscriptionsListenRequest}. */
export const SubscriptionsListenRequestSchema = request(
  'subscriptions/listen',
  SubscriptionsListenRequestParamsSchema,
);

/** The `_meta` that names the subscription which ended. */
export type SubscriptionsListenResultMetaObject = z.infer<
  typeof SubscriptionsListenResultMetaObjectSchema
>;
/** Validates {@link SubscriptionsListenResultMetaObject}. */
export const SubscriptionsListenResultMetaObjectSchema = ResultMetaObjectSchema.extend({
  [MetaKey.SubscriptionId]: RequestIdSchema,
});

/** Says that the server has ended a subscription in good order. */
export type SubscriptionsListenResult = z.infer<typeof SubscriptionsListenResultSchema>;
/** Validates {@link SubscriptionsListenResult}. */
export const SubscriptionsListenResultSchema = anyResult.extend({
  _meta: SubscriptionsListenResultMetaObjectSchema,
});

/** The response to `subscriptions/listen`, which ends its stream. */
export type SubscriptionsListenResultResponse = z.infer<
  typeof SubscriptionsListenResultResponseSchema
>;
/** Validates {@link SubscriptionsListenResultResponse}. */
export const SubscriptionsListenResultResponseSchema = resultResponse(
  SubscriptionsListenResultSchema,
);

/** The part of the client's filter that the server will honour. */
export type SubscriptionsAcknowledgedNotificationParams = z.infer<
  typeof SubscriptionsAcknowledgedNotificationParamsSchema
>;
/** Validates {@link SubscriptionsAcknowledgedNotificationParams}. */
export const SubscriptionsAcknowledgedNotificationParamsSchema = NotificationParamsSchema.extend({
  notifications: SubscriptionFilterSchema,
});

/** The first message of a subscription. */
export type SubscriptionsAcknowledgedNotification = z.infer<
  typeof SubscriptionsAcknowledgedNotificationSchema
>;
/** Validates {@link SubscriptionsAcknowledgedNotification}. */
export const SubscriptionsAcknowledgedNotificationSchema = notification(
  'notifications/subscriptions/acknowledged',
  SubscriptionsAcknowledgedNotificationParamsSchema,
);

/** The resource to watch. Legacy only. */
export type SubscribeRequestParams = z.infer<typeof SubscribeRequestParamsSchema>;
/** Validates {@link SubscribeRequestParams}. */
export const SubscribeRequestParamsSchema = ResourceRequestParamsSchema;

/** Asks for updates to a resource. Legacy only. */
export type SubscribeRequest = z.infer<typeof SubscribeRequestSchema>;
/** Validates {@link SubscribeRequest}. */
export const SubscribeRequestSchema = request('resources/subscribe', SubscribeRequestParamsSchema);

/** The resource to stop watching. Legacy only. */
export type UnsubscribeRequestParams = z.infer<typeof UnsubscribeRequestParamsSchema>;
/** Validates {@link UnsubscribeRequestParams}. */
export const UnsubscribeRequestParamsSchema = ResourceRequestParamsSchema;

/** Ends the updates to a resource. Legacy only. */
export type UnsubscribeRequest = z.infer<typeof UnsubscribeRequestSchema>;
/** Validates {@link UnsubscribeRequest}. */
export const UnsubscribeRequestSchema = request(
  'resources/unsubscribe',
  UnsubscribeRequestParamsSchema,
);
