import * as z from 'zod';
import { LOGGING_LEVELS } from './constants.ts';
import { fraction, object, uri } from './primitives.ts';

/** Metadata that either side may attach to a message or an item, under `_meta`. */
export type MetaObject = z.infer<typeof MetaObjectSchema>;
/** Validates {@link MetaObject}. */
export const MetaObjectSchema = z.record(z.string(), z.unknown());

/** Pairs a response with its request: a string or an integer. */
export type RequestId = z.infer<typeof RequestIdSchema>;
/** Validates {@link RequestId}. */
export const RequestIdSchema = z.union([z.string(), z.int()]);

/** Pairs progress notifications with the request that asked for them. */
export type ProgressToken = z.infer<typeof ProgressTokenSchema>;
/** Validates {@link ProgressToken}. */
export const ProgressTokenSchema = z.union([z.string(), z.int()]);

/** An opaque position in a paginated list. */
export type Cursor = z.infer<typeof CursorSchema>;
/** Validates {@link Cursor}. */
export const CursorSchema = z.string();

/** A party to a conversation. */
export type Role = z.infer<typeof RoleSchema>;
/** Validates {@link Role}. */
export const RoleSchema = z.enum(['user', 'assistant']);

/** The severity of a log message. */
export type LoggingLevel = z.infer<typeof LoggingLevelSchema>;
/** Validates {@link LoggingLevel}. */
export const LoggingLevelSchema = z.enum(LOGGING_LEVELS);

/** An image that a client may show beside an item. */
export type Icon = z.infer<typeof IconSchema>;
/** Validates {@link Icon}. */
export const IconSchema = object({
  src: uri,
  mimeType: z.string().optional(),
  /** Each is like `48x48`, or `any` for an image that scales. */
  sizes: z.array(z.string()).optional(),
  /** The background that the icon was drawn for. */
  theme: z.enum(['light', 'dark']).optional(),
});

/** The part of an item that holds its icons. */
export type Icons = z.infer<typeof IconsSchema>;
/** Validates {@link Icons}. */
export const IconsSchema = object({ icons: z.array(IconSchema).optional() });

/** An item's `name`, for programs, and its `title`, for people. */
export type BaseMetadata = z.infer<typeof BaseMetadataSchema>;
/** Validates {@link BaseMetadata}. */
export const BaseMetadataSchema = object({ name: z.string(), title: z.string().optional() });

/** Identifies a client or a server. */
export type Implementation = z.infer<typeof ImplementationSchema>;
/** Validates {@link Implementation}. */
export const ImplementationSchema = object({
  ...BaseMetadataSchema.shape,
  ...IconsSchema.shape,
  version: z.string(),
  description: z.string().optional(),
  websiteUrl: uri.optional(),
});

/** Hints on whom an item is for, how much it matters and how fresh it is. */
export type Annotations = z.infer<typeof AnnotationsSchema>;
/** Validates {@link Annotations}. */
export const AnnotationsSchema = object({
  audience: z.array(RoleSchema).optional(),
  /** From 0 (can be left out) to 1 (needed). */
  priority: fraction.optional(),
  /** An ISO 8601 time. */
  lastModified: z.string().optional(),
});
