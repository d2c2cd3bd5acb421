import * as z from 'zod';
import { ClientCapabilitiesSchema } from './capabilities.ts';
import {
  CursorSchema,
  ImplementationSchema,
  LoggingLevelSchema,
  ProgressTokenSchema,
  RequestIdSchema,
} from './common.ts';
import { MetaKey } from './constants.ts';
import { object, type Schema } from './primitives.ts';

// These types are interfaces so that declaration files name them instead of repeating them.

/** The `_meta` that revision 2026-07-28 demands of every request. */
export interface RequestMetaObject extends z.infer<typeof RequestMetaObjectSchema> {}
/** Validates {@link RequestMetaObject}. */
export const RequestMetaObjectSchema = z.looseObject({
  [MetaKey.ProgressToken]: ProgressTokenSchema.optional(),
  [MetaKey.ProtocolVersion]: z.string(),
  [MetaKey.ClientInfo]: ImplementationSchema.optional(),
  [MetaKey.ClientCapabilities]: ClientCapabilitiesSchema,
  [MetaKey.LogLevel]: LoggingLevelSchema.optional(),
});

/** The `_meta` of a notification. */
export interface NotificationMetaObject extends z.infer<typeof NotificationMetaObjectSchema> {}
/** Validates {@link NotificationMetaObject}. */
export const NotificationMetaObjectSchema = z.looseObject({
  [MetaKey.SubscriptionId]: RequestIdSchema.optional(),
});

/** The `_meta` of a result. */
export interface ResultMetaObject extends z.infer<typeof ResultMetaObjectSchema> {}
/** Validates {@link ResultMetaObject}. */
export const ResultMetaObjectSchema = z.looseObject({
  [MetaKey.ServerInfo]: ImplementationSchema.optional(),
});

const requestMeta: Schema<Partial<RequestMetaObject>> = RequestMetaObjectSchema.partial();
const notificationMeta: Schema<NotificationMetaObject> = NotificationMetaObjectSchema;
const resultMeta: Schema<ResultMetaObject> = ResultMetaObjectSchema;

/** What the `params` of any request may hold. See {@link RequestMetaObject} for 2026-07-28. */
export type RequestParams = z.infer<typeof RequestParamsSchema>;
/** Validates {@link RequestParams}. */
export const RequestParamsSchema = object({ _meta: requestMeta.optional() });

/** Asks for the page at `cursor`, or for the first one. */
export type PaginatedRequestParams = z.infer<typeof PaginatedRequestParamsSchema>;
/** Validates {@link PaginatedRequestParams}. */
export const PaginatedRequestParamsSchema = RequestParamsSchema.extend({
  cursor: CursorSchema.optional(),
});

/** What the `params` of any notification may hold. */
export type NotificationParams = z.infer<typeof NotificationParamsSchema>;
/** Validates {@link NotificationParams}. */
export const NotificationParamsSchema = object({ _meta: notificationMeta.optional() });

/** Says how to read a result. Extensions add values; a result without one is `complete`. */
export type ResultType = 'complete' | 'input_required' | (string & {});
/** Validates {@link ResultType}. */
export const ResultTypeSchema: Schema<ResultType> = z.string();

/** The fields that every result may have. */
export const anyResult = object({
  _meta: resultMeta.optional(),
  resultType: ResultTypeSchema.optional(),
});

/** The result of any request. */
export type Result = z.infer<typeof ResultSchema>;
/** Validates {@link Result}. */
export const ResultSchema = anyResult.loose();

/** A result that only reports success. */
export type EmptyResult = z.infer<typeof EmptyResultSchema>;
/** Validates {@link EmptyResult}. */
export const EmptyResultSchema = anyResult;

/** One page of a list. `nextCursor` is absent on the last. */
export type PaginatedResult = z.infer<typeof PaginatedResultSchema>;
/** Validates {@link PaginatedResult}. */
export const PaginatedResultSchema = anyResult.extend({ nextCursor: CursorSchema.optional() });

/** A result with cache hints, which revision 2026-07-28 requires. */
export type CacheableResult = z.infer<typeof CacheableResultSchema>;
/** Validates {@link CacheableResult}. */
export const CacheableResultSchema = anyResult.extend({
  /** How long the result stays fresh. */
  ttlMs: z.int().nonnegative().optional(),
  /** Whether a cache may share the result between callers. */
  cacheScope: z.enum(['public', 'private']).optional(),
});

/** The fields that the lists of resources, templates, prompts and tools share. */
export const listResult = CacheableResultSchema.extend(PaginatedResultSchema.shape);
