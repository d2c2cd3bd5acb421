import type { SchemaDraft } from '@cfworker/json-schema';
import { stringify } from '@mcp-resources/protocol/wire';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isObject, type JsonObject } from './json.ts';
import { mendPatterns } from './patterns.ts';
import { everySchema, resolveReferences } from './references.ts';

const DIALECTS = new Map<string, SchemaDraft>([
  ['json-schema.org/draft/2020-12/schema', '2020-12'],
  ['json-schema.org/draft/2019-09/schema', '2019-09'],
  ['json-schema.org/draft-07/schema', '7'],
  ['json-schema.org/draft-04/schema', '4'],
]);

/** The validator compares every pair of items under `uniqueItems`. */
const MOST_UNIQUE_ITEMS = 1000;

/**
 * Validates against plain JSON Schema. Throws for a schema that it could not apply at all.
 * `complain` hears of each part that it cannot apply, and a value that reaches one throws.
 */
export function jsonSchemaValidator(
  schema: JsonObject,
  complain?: (problem: string) => void,
): StandardSchemaV1['~standard']['validate'] {
  const { $schema } = schema;
  const dialect = $schema
    ? DIALECTS.get(String($schema).replace(/^https?:\/\/|#$/g, ''))
    : '2020-12';
  if (!dialect) {
    throw new TypeError(
      `The dialect ${$schema} is not supported. Use 2020-12, 2019-09, draft-07 or draft-04.`,
    );
  }
  const text = JSON.stringify(schema);
  const hasIds = text.includes('"$id":');
  const tamed: JsonObject = JSON.parse(text);
  for (const node of everySchema(tamed)) tame(node, hasIds);
  for (const problem of resolveReferences(tamed)) complain?.(problem);
  for (const pattern of mendPatterns(tamed))
    complain?.(`the pattern ${pattern} is not a regular expression of JavaScript.`);
  // Loaded only by programs that need it.
  const compile = async () => new (await import('@cfworker/json-schema')).Validator(tamed, dialect);
  let compiled: ReturnType<typeof compile> | undefined;

  return async (value) => {
    compiled ??= compile();
    // What counts is the value as it travels, where a date is text and `undefined` is absent.
    const json = stringify(value);
    if (/(?<!\\)(?:\\\\)*\\ud[89a-f]/.test(json))
      return { issues: [{ message: 'Text is not valid Unicode' }] };
    const { valid, errors } = (await compiled).validate(JSON.parse(json));
    if (valid) return { value };
    // Errors that only say "a part does not match" are followed by the one that says why.
    const causes = errors.filter(
      ({ keyword }) => !['properties', 'items', '$ref', 'allOf'].includes(keyword),
    );
    // Of a property that is not allowed, the validator says only "False boolean schema."
    const messageFor = (place: string) =>
      /^#\/[^/]*$/.test(place) && isObject(schema.properties)
        ? `Not allowed. The known ones are: ${Object.keys(schema.properties).join(', ')}`
        : 'Not allowed.';
    return {
      issues: causes.map(({ keyword, error, instanceLocation }) => ({
        message: keyword === 'false' ? messageFor(instanceLocation) : error,
        path: instanceLocation.split('/').slice(1).map(decodeURIComponent),
      })),
    };
  };
}

/** Rids one subschema of the keywords for which a client could make validation take minutes. */
function tame(node: JsonObject, hasIds: boolean): void {
  const { $ref, uniqueItems } = node;
  if (typeof $ref === 'string' && !$ref.startsWith('#') && !hasIds) {
    throw new TypeError(
      `The schema refers to ${$ref}, and nothing is ever fetched. Put it under $defs.`,
    );
  }
  // Not a standard format, and the validator's pattern for it is exponential.
  if (node.format === 'url') node.format = 'uri';
  if (uniqueItems !== true) return;

  const tooLong = { minItems: MOST_UNIQUE_ITEMS + 1 };
  const bounded = [{ maxItems: MOST_UNIQUE_ITEMS }, { if: tooLong, else: { uniqueItems: true } }];
  node.uniqueItems = false;
  node.allOf = [node.allOf ?? [], bounded].flat();
}
