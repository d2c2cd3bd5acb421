import * as z from 'zod';
import { AnnotationsSchema, MetaObjectSchema } from './common.ts';
import { object, type Schema } from './primitives.ts';
import { ResourceSchema, textOrBlob } from './resource.ts';

const annotated = { annotations: AnnotationsSchema.optional(), _meta: MetaObjectSchema.optional() };
const media = { data: z.base64(), mimeType: z.string(), ...annotated };

/** A block of text. */
export type TextContent = z.infer<typeof TextContentSchema>;
/** Validates {@link TextContent}. */
export const TextContentSchema = object({
  type: z.literal('text'),
  text: z.string(),
  ...annotated,
});

/** An image, in base64. */
export type ImageContent = z.infer<typeof ImageContentSchema>;
/** Validates {@link ImageContent}. */
export const ImageContentSchema = object({ type: z.literal('image'), ...media });

/** A sound, in base64. */
export type AudioContent = z.infer<typeof AudioContentSchema>;
/** Validates {@link AudioContent}. */
export const AudioContentSchema = object({ type: z.literal('audio'), ...media });

/** Points to a resource that the client may read. */
export type ResourceLink = z.infer<typeof ResourceLinkSchema>;
/** Validates {@link ResourceLink}. */
export const ResourceLinkSchema = ResourceSchema.extend({ type: z.literal('resource_link') });

/** The contents of a resource, carried in place. */
export type EmbeddedResource = z.infer<typeof EmbeddedResourceSchema>;
/** Validates {@link EmbeddedResource}. */
export const EmbeddedResourceSchema = object({
  type: z.literal('resource'),
  resource: textOrBlob,
  ...annotated,
});

/** One part of a prompt message or a tool's result. */
export type ContentBlock =
  TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource;
/** Validates {@link ContentBlock}. */
export const ContentBlockSchema: Schema<ContentBlock> = z.discriminatedUnion('type', [
  TextContentSchema,
  ImageContentSchema,
  AudioContentSchema,
  ResourceLinkSchema,
  EmbeddedResourceSchema,
]);
