import type { SchemaDraft } from '@cfworker/json-schema';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { isObject, type JsonObject } from './json.ts';

/** A Standard Schema that can also describe itself as JSON Schema, or plain JSON Schema. */
export type Schema = StandardSchemaV1 | { readonly [keyword: string]: unknown };

/** What a schema gives for a valid value, or `Otherwise` where that is not known. */
export type Validated<S, Otherwise> = S extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<S>
  : Otherwise;

export type Validate = StandardSchemaV1['~standard']['validate'];

export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  return typeof (value as StandardSchemaV1 | undefined)?.['~standard']?.validate === 'function';
}

/** The JSON Schema of what a schema takes or gives. Throws where it has none. */
export function describe(schema: Schema, side: 'input' | 'output'): JsonObject {
  if (!isStandardSchema(schema)) return schema;
  const { jsonSchema, vendor } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  if (!jsonSchema) {
    throw new TypeError(
      `This ${vendor} schema does not implement Standard JSON Schema. Wrap it with that library's converter, or pass plain JSON Schema.`,
    );
  }
  return jsonSchema[side]({ target: 'draft-2020-12' });
}

/** The JSON Schema of a tool's or a prompt's arguments, which are always one object. */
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
  return { ...described, type };
}

const DIALECTS = new Map<string, SchemaDraft>([
  ['json-schema.org/draft/2020-12/schema', '2020-12'],
  ['json-schema.org/draft/2019-09/schema', '2019-09'],
  ['json-schema.org/draft-07/schema', '7'],
  ['json-schema.org/draft-04/schema', '4'],
]);

export function validator(schema: Schema): Validate {
  if (isStandardSchema(schema)) return (value) => schema['~standard'].validate(value);
  if (!isObject(schema))
    throw new TypeError('A schema must be a Standard Schema or a JSON Schema object');

  const { $schema } = schema;
  const dialect = $schema
    ? DIALECTS.get(String($schema).replace(/^https?:\/\/|#$/g, ''))
    : '2020-12';
  if (!dialect) {
    throw new TypeError(
      `The dialect ${$schema} is not supported. Use 2020-12, 2019-09, draft-07 or draft-04.`,
    );
  }
  // The validator marks the schema that it is given, and is loaded only by servers that need it.
  const compile = async () =>
    new (await import('@cfworker/json-schema')).Validator(structuredClone(schema), dialect);
  let compiled: ReturnType<typeof compile> | undefined;

  return async (value) => {
    compiled ??= compile();
    const { valid, errors } = (await compiled).validate(value);
    if (valid) return { value };
    // Errors that only say "a property does not match" are followed by the one that says why.
    const causes = errors.filter(
      ({ keyword }) => !['properties', 'items', '$ref'].includes(keyword),
    );
    return {
      issues: causes.map(({ error, instanceLocation }) => ({
        message: error,
        path: instanceLocation.split('/').slice(1).map(decodeURIComponent),
      })),
    };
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
