import * as z from 'zod';
import { AnnotationsSchema, BaseMetadataSchema, IconsSchema, MetaObjectSchema } from './common.ts';
import { object, type Schema, uri, uriTemplate } from './primitives.ts';

const description = {
  ...BaseMetadataSchema.shape,
  ...IconsSchema.shape,
  description: z.string().optional(),
  mimeType: z.string().optional(),
  annotations: AnnotationsSchema.optional(),
  _meta: MetaObjectSchema.optional(),
};

/** Describes something that a client can read by its URI. */
export type Resource = z.infer<typeof ResourceSchema>;
/** Validates {@link Resource}. */
export const ResourceSchema = object({
  uri,
  ...description,
  /** In bytes, before any base64 encoding. */
  size: z.int().nonnegative().optional(),
});

/** Describes a family of resources by an RFC 6570 URI template. */
export type ResourceTemplate = z.infer<typeof ResourceTemplateSchema>;
/** Validates {@link ResourceTemplate}. */
export const ResourceTemplateSchema = object({ uriTemplate, ...description });

/** What text and binary contents have in common. */
export type ResourceContents = z.infer<typeof ResourceContentsSchema>;
/** Validates {@link ResourceContents}. */
export const ResourceContentsSchema = object({
  uri,
  mimeType: z.string().optional(),
  _meta: MetaObjectSchema.optional(),
});

/** The contents of a resource, as text. */
export type TextResourceContents = z.infer<typeof TextResourceContentsSchema>;
/** Validates {@link TextResourceContents}. */
export const TextResourceContentsSchema = ResourceContentsSchema.extend({ text: z.string() });

/** The contents of a resource, as bytes in base64. */
export type BlobResourceContents = z.infer<typeof BlobResourceContentsSchema>;
/** Validates {@link BlobResourceContents}. */
export const BlobResourceContentsSchema = ResourceContentsSchema.extend({ blob: z.base64() });

/** Contents of either kind. */
export const textOrBlob: Schema<TextResourceContents | BlobResourceContents> = z.union([
  TextResourceContentsSchema,
  BlobResourceContentsSchema,
]);
