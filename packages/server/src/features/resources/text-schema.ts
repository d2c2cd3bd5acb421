import type { StandardSchemaV1 } from '@standard-schema/spec';
import { orNothing } from '../../base/awaitable.ts';
import { describe } from '../../base/schema.ts';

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
  const verdict = orNothing(() => {
    const sample = SAMPLES.get(String(describe(schema, 'input').type));
    // A schema may describe itself as a number, and take the text of one.
    return sample === undefined ? undefined : schema['~standard'].validate(sample);
  });
  return Object(verdict).issues !== undefined;
}

/** Zod describes `z.coerce.number()` as it does `z.number()`, and trying one would run refinements. */
function zodRefusesText(schema: unknown): boolean {
  const { type, typeName, coerce, innerType, in: piped } = Object(Object(schema)._def);
  const kind = String(typeName ?? type).replace(/^Zod/, '');
  const inner = innerType ?? piped;
  return inner ? zodRefusesText(inner) : !coerce && SAMPLES.has(kind.toLowerCase());
}
