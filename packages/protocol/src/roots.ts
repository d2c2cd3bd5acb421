import * as z from 'zod';
import { MetaObjectSchema } from './common.ts';
import { inputRequest, notification } from './envelope.ts';
import { NotificationParamsSchema, RequestParamsSchema } from './meta.ts';
import { object, uri } from './primitives.ts';

/** A folder or file that the client lets the server work in. */
export type Root = z.infer<typeof RootSchema>;
/** Validates {@link Root}. */
export const RootSchema = object({
  uri,
  name: z.string().optional(),
  _meta: MetaObjectSchema.optional(),
});

/** Asks the client for its roots. `jsonrpc` and `id` are legacy only. */
export type ListRootsRequest = z.infer<typeof ListRootsRequestSchema>;
/** Validates {@link ListRootsRequest}. */
export const ListRootsRequestSchema = inputRequest('roots/list', RequestParamsSchema.optional());

/** The client's roots. */
export type ListRootsResult = z.infer<typeof ListRootsResultSchema>;
/** Validates {@link ListRootsResult}. */
export const ListRootsResultSchema = object({
  roots: z.array(RootSchema),
  _meta: MetaObjectSchema.optional(),
});

/** Says that the client's roots have changed. Legacy only. */
export type RootsListChangedNotification = z.infer<typeof RootsListChangedNotificationSchema>;
/** Validates {@link RootsListChangedNotification}. */
export const RootsListChangedNotificationSchema = notification(
  'notifications/roots/list_changed',
  NotificationParamsSchema.optional(),
);
