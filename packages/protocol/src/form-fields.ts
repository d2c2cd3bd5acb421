import * as z from 'zod';
import { object, type Schema } from './primitives.ts';

const field = object({ title: z.string().optional(), description: z.string().optional() });
const textField = field.extend({ type: z.literal('string'), default: z.string().optional() });
const listField = field.extend({
  type: z.literal('array'),
  minItems: z.int().optional(),
  maxItems: z.int().optional(),
  default: z.array(z.string()).optional(),
});
const options = z.array(z.string());
const titledOptions = z.array(object({ const: z.string(), title: z.string() }));

/** A form field for text. */
export type StringSchema = z.infer<typeof StringSchemaSchema>;
/** Validates {@link StringSchema}. */
export const StringSchemaSchema = textField.extend({
  minLength: z.int().optional(),
  maxLength: z.int().optional(),
  format: z.enum(['email', 'uri', 'date', 'date-time']).optional(),
});

/** A form field for a number. */
export type NumberSchema = z.infer<typeof NumberSchemaSchema>;
/** Validates {@link NumberSchema}. */
export const NumberSchemaSchema = field.extend({
  type: z.enum(['number', 'integer']),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  default: z.number().optional(),
});

/** A form field for yes or no. */
export type BooleanSchema = z.infer<typeof BooleanSchemaSchema>;
/** Validates {@link BooleanSchema}. */
export const BooleanSchemaSchema = field.extend({
  type: z.literal('boolean'),
  default: z.boolean().optional(),
});

/** A form field for one of several values. */
export type UntitledSingleSelectEnumSchema = z.infer<typeof UntitledSingleSelectEnumSchemaSchema>;
/** Validates {@link UntitledSingleSelectEnumSchema}. */
export const UntitledSingleSelectEnumSchemaSchema = textField.extend({ enum: options });

/** A form field for one of several labelled values. */
export type TitledSingleSelectEnumSchema = z.infer<typeof TitledSingleSelectEnumSchemaSchema>;
/** Validates {@link TitledSingleSelectEnumSchema}. */
export const TitledSingleSelectEnumSchemaSchema = textField.extend({ oneOf: titledOptions });

/** A form field for one choice. */
export type SingleSelectEnumSchema = UntitledSingleSelectEnumSchema | TitledSingleSelectEnumSchema;
/** Validates {@link SingleSelectEnumSchema}. */
export const SingleSelectEnumSchemaSchema: Schema<SingleSelectEnumSchema> = z.union([
  UntitledSingleSelectEnumSchemaSchema,
  TitledSingleSelectEnumSchemaSchema,
]);

/** A form field for any number of several values. */
export type UntitledMultiSelectEnumSchema = z.infer<typeof UntitledMultiSelectEnumSchemaSchema>;
/** Validates {@link UntitledMultiSelectEnumSchema}. */
export const UntitledMultiSelectEnumSchemaSchema = listField.extend({
  items: object({ type: z.literal('string'), enum: options }),
});

/** A form field for any number of several labelled values. */
export type TitledMultiSelectEnumSchema = z.infer<typeof TitledMultiSelectEnumSchemaSchema>;
/** Validates {@link TitledMultiSelectEnumSchema}. */
export const TitledMultiSelectEnumSchemaSchema = listField.extend({
  items: object({ anyOf: titledOptions }),
});

/** A form field for many choices. */
export type MultiSelectEnumSchema = UntitledMultiSelectEnumSchema | TitledMultiSelectEnumSchema;
/** Validates {@link MultiSelectEnumSchema}. */
export const MultiSelectEnumSchemaSchema: Schema<MultiSelectEnumSchema> = z.union([
  UntitledMultiSelectEnumSchemaSchema,
  TitledMultiSelectEnumSchemaSchema,
]);

/** The older way to label choices. Prefer {@link TitledSingleSelectEnumSchema}. */
export type LegacyTitledEnumSchema = z.infer<typeof LegacyTitledEnumSchemaSchema>;
/** Validates {@link LegacyTitledEnumSchema}. */
export const LegacyTitledEnumSchemaSchema = textField.extend({
  enum: options,
  enumNames: z.array(z.string()).optional(),
});

/** A form field with fixed choices. */
export type EnumSchema = SingleSelectEnumSchema | MultiSelectEnumSchema | LegacyTitledEnumSchema;
/** Validates {@link EnumSchema}. */
export const EnumSchemaSchema: Schema<EnumSchema> = z.union([
  SingleSelectEnumSchemaSchema,
  MultiSelectEnumSchemaSchema,
  LegacyTitledEnumSchemaSchema,
]);

/** Any form field. Forms do not nest. */
export type PrimitiveSchemaDefinition = StringSchema | NumberSchema | BooleanSchema | EnumSchema;
/** Validates {@link PrimitiveSchemaDefinition}. */
export const PrimitiveSchemaDefinitionSchema: Schema<PrimitiveSchemaDefinition> = z.union([
  StringSchemaSchema,
  NumberSchemaSchema,
  BooleanSchemaSchema,
  EnumSchemaSchema,
]);
