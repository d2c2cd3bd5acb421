import * as z from 'zod';
import { BaseMetadataSchema, IconsSchema, MetaObjectSchema } from './common.ts';
import { object } from './primitives.ts';

/** What a tool claims about its effects. These are hints, not guarantees. */
export type ToolAnnotations = z.infer<typeof ToolAnnotationsSchema>;
/** Validates {@link ToolAnnotations}. */
export const ToolAnnotationsSchema = object({
  title: z.string().optional(),
  readOnlyHint: z.boolean().optional(),
  destructiveHint: z.boolean().optional(),
  idempotentHint: z.boolean().optional(),
  openWorldHint: z.boolean().optional(),
});

/** Whether a tool can run as a task. Revision 2025-11-25 only. */
export type ToolExecution = z.infer<typeof ToolExecutionSchema>;
/** Validates {@link ToolExecution}. */
export const ToolExecutionSchema = object({
  taskSupport: z.enum(['forbidden', 'optional', 'required']).optional(),
});

/** Describes a function that a model can call. */
export type Tool = z.infer<typeof ToolSchema>;
/** Validates {@link Tool}. */
export const ToolSchema = object({
  ...BaseMetadataSchema.shape,
  ...IconsSchema.shape,
  description: z.string().optional(),
  /** A JSON Schema for the arguments. */
  inputSchema: z.looseObject({ $schema: z.string().optional(), type: z.literal('object') }),
  /** A JSON Schema for the result's `structuredContent`. */
  outputSchema: z.looseObject({ $schema: z.string().optional() }).optional(),
  annotations: ToolAnnotationsSchema.optional(),
  execution: ToolExecutionSchema.optional(),
  _meta: MetaObjectSchema.optional(),
});
