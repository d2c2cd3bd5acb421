import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isObject, type JsonObject } from './json.ts';
import { describe } from './schema.ts';

// What can be told of a Standard Schema before any value comes.

type NoText = number | bigint | boolean | Date | null | undefined;

/** Turns a schema that no text can match into a hint. Zod 3's types do not tell which ones coerce. */
export type TakingText<Schemas> = {
  readonly [Name in keyof Schemas]: Schemas[Name] extends { _def: { typeName: string } }
    ? unknown
    : Schemas[Name] extends StandardSchemaV1<NoText, unknown>
      ? 'A variable is text, so use a schema that converts it, such as z.coerce.number()'
      : unknown;
};

const SAMPLES = new Map([
  ['number', '1'],
  ['integer', '1'],
  ['bigint', '1'],
  ['boolean', 'true'],
  ['date', '2000-01-01'],
]);

/** Whether a schema is known to match no text, as with `z.number()`. */
export function refusesText(schema: StandardSchemaV1): boolean {
  if (schema['~standard'].vendor === 'zod') return zodRefusesText(schema);
  const sample = SAMPLES.get(String(inputOf(schema)?.type));
  // A schema may describe itself as a number, and take the text of one.
  return sample !== undefined && verdictOn(schema, sample) === 'refused';
}

/** Zod describes `z.coerce.number()` as it does `z.number()`, and trying one would run refinements. */
function zodRefusesText(schema: unknown): boolean {
  const { type, typeName, coerce, innerType, in: piped } = Object(Object(schema)._def);
  const kind = String(typeName ?? type).replace(/^Zod/, '');
  const inner = innerType ?? piped;
  return inner ? zodRefusesText(inner) : !coerce && SAMPLES.has(kind.toLowerCase());
}

/** Whether a schema is known to need a value. An asynchronous one cannot say so in time. */
export function refusesAbsence(schema: StandardSchemaV1): boolean {
  return verdictOn(schema, undefined) !== 'passed';
}

function verdictOn(schema: StandardSchemaV1, value: unknown): 'passed' | 'refused' | 'threw' {
  try {
    const result = schema['~standard'].validate(value);
    if (!(result instanceof Promise)) return result.issues ? 'refused' : 'passed';
    result.catch(() => {});
    return 'passed';
  } catch {
    return 'threw';
  }
}

/** The JSON Schema of what a schema takes, or `undefined` where it has none, as for a date. */
export function inputOf(schema: StandardSchemaV1): JsonObject | undefined {
  try {
    return describe(schema, 'input');
  } catch {
    return undefined;
  }
}

/** Enough for an optional list of a named enum, and an end to a schema that refers to itself. */
const DEEPEST = 5;

/** The values of an enum, or of a union of literals, as text. */
export function namedValues(schema: StandardSchemaV1): string[] {
  const root = inputOf(schema);
  const valuesIn = (node: unknown, depth: number): unknown[] => {
    if (!isObject(node) || depth > DEEPEST) return [];
    const named = Object(root?.$defs)[String(node.$ref).replace('#/$defs/', '')];
    const inner = [node.anyOf, node.oneOf, node.items, named].flat();
    return [node.enum, node.const, ...inner.map((part) => valuesIn(part, depth + 1))].flat();
  };
  const values = valuesIn(root, 0).filter(
    (value) => value !== undefined && typeof value !== 'object',
  );
  return [...new Set(values.map(String))];
}
