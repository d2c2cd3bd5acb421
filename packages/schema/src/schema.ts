import { stringify } from '@mcp-resources/protocol/wire';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { isObject, type JsonObject } from './json.ts';
import { jsonSchemaValidator } from './json-schema.ts';
import { mendPatterns } from './patterns.ts';

/** A Standard Schema that can also describe itself as JSON Schema, or plain JSON Schema. */
export type Schema = StandardSchemaV1 | { readonly [keyword: string]: unknown };

/** What a schema gives for a valid value, or `Otherwise` where that is not known. */
export type Validated<S, Otherwise> = S extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<S>
  : Otherwise;

/** Checks a value, and gives its valid form or else the issues. */
export type Validate = StandardSchemaV1['~standard']['validate'];

/** Whether a value is a Standard Schema, such as one of zod, Valibot or ArkType. */
export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  return typeof (value as StandardSchemaV1 | undefined)?.['~standard']?.validate === 'function';
}

/** The JSON Schema of what a schema takes or gives. Throws where it has none. */
export function describe(schema: Schema, side: 'input' | 'output'): JsonObject {
  if (!isStandardSchema(schema)) return schema;
  const { jsonSchema, vendor } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  if (!jsonSchema && vendor === 'zod') {
    throw new TypeError(
      'This zod schema does not implement Standard JSON Schema. That takes zod 4.2 or later, and not zod/mini. With zod/mini or zod 4.1, pass z.toJSONSchema(schema).',
    );
  }
  if (!jsonSchema) {
    throw new TypeError(
      `This ${vendor} schema does not implement Standard JSON Schema. Wrap it with that library's converter, or pass plain JSON Schema.`,
    );
  }
  return jsonSchema[side]({ target: 'draft-2020-12' });
}

/** The JSON Schema of arguments, which are always one object. Otherwise it throws, naming `owner` and `option`. */
export function objectSchema(
  owner: string,
  option: string,
  schema: Schema,
): JsonObject & { type: 'object' } {
  const described = describe(schema, 'input');
  const { type = 'object' } = described;
  // A bare map of schemas, as the official SDK takes, would pass for JSON Schema that allows anything.
  if (type !== 'object' || Object.values(described).some(isStandardSchema)) {
    throw new TypeError(
      `${owner}: ${option} must be the schema of an object, such as z.object({ … })`,
    );
  }
  return forClients({ ...described, type });
}

/** A copy of a JSON Schema that clients can compile. Some give up a whole list for one that they cannot. */
export function forClients<Described extends JsonObject>(described: Described): Described {
  const copy = JSON.parse(stringify(described));
  mendPatterns(copy);
  return copy;
}

interface ZodSchema {
  safeParseAsync(
    value: unknown,
  ): Promise<{ data?: unknown; error?: { issues: StandardSchemaV1.Issue[] } }>;
}

/**
 * Gives the function that checks values. `report` hears at once of each part of a plain schema that
 * cannot be applied, in an error that names `owner`. No value that reaches such a part passes.
 */
export function validator(
  schema: Schema,
  owner = 'A schema',
  report?: (error: TypeError) => void,
): Validate {
  if (!isStandardSchema(schema)) {
    if (isObject(schema) && !Object.values(schema).some(isStandardSchema))
      return jsonSchemaValidator(schema, (problem) =>
        report?.(new TypeError(`${owner}: ${problem}`)),
      );
    throw new TypeError(
      'A schema is plain JSON Schema, or one Standard Schema such as z.object({ … })',
    );
  }
  if (schema['~standard'].vendor !== 'zod' || !('safeParseAsync' in schema)) {
    return (value) => schema['~standard'].validate(value);
  }
  // Zod's standard `validate` starts an async refinement twice and abandons the first run, whose
  // rejection would end the process.
  return async (value) => {
    const { data, error } = await (schema as ZodSchema).safeParseAsync(value);
    return error ? { issues: error.issues } : { value: data };
  };
}

const MOST_ISSUES = 10;

/** A schema's complaints in one line, each with the place that it concerns. */
export function explain(issues: readonly StandardSchemaV1.Issue[]): string {
  const lines = issues.slice(0, MOST_ISSUES).map(({ message, path = [] }) => {
    const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return place ? `${place}: ${message}` : message;
  });
  return lines.join('; ');
}
