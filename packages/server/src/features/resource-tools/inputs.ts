import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { JsonObject } from '../../base/json.ts';
import { clip } from './text.ts';

type Inputs = Record<string, JsonObject>;

// These keep the answer to wrong inputs within the smallest budget.
const MOST_PROBLEMS = 5;
const LONGEST_SHOWN_NAME = 64;

const IS_OF_TYPE = new Map<unknown, [test: (value: unknown) => boolean, expected: string]>([
  ['string', [(value) => typeof value === 'string', 'a string']],
  ['integer', [Number.isSafeInteger, 'a whole number']],
  ['boolean', [(value) => typeof value === 'boolean', 'true or false']],
]);

/** A tool's input schema, where `check` gets the inputs that are not `null` and says what is wrong. */
export function inputSchema(
  properties: Inputs,
  required: readonly string[],
  check: (given: JsonObject) => string[],
): StandardSchemaV1 {
  const advertised = { type: 'object', properties, required, additionalProperties: false };
  const validate = (input: unknown) => {
    const value = Object.fromEntries(
      Object.entries(input as JsonObject).filter(([, given]) => given !== null),
    );
    const problems = check(value).slice(0, MOST_PROBLEMS);
    return problems.length > 0 ? { issues: problems.map((message) => ({ message })) } : { value };
  };
  const jsonSchema = { input: () => advertised };
  const standard = { version: 1, vendor: 'mcp-resources', validate, jsonSchema } as const;
  return { '~standard': standard };
}

/** The schema of inputs that are each a string, a whole number or a boolean. */
export function takes(properties: Inputs, required: readonly string[] = []): StandardSchemaV1 {
  const known = Object.keys(properties);
  return inputSchema(properties, required, (given) => {
    const problems = Object.keys(given)
      .filter((name) => !known.includes(name))
      .map((name) => notOneOf(name, known));
    for (const name of known) {
      const [test, expected] = IS_OF_TYPE.get(properties[name]?.type) ?? [];
      if (given[name] === undefined) {
        if (required.includes(name)) problems.push(`"${name}" is required`);
      } else if (!test?.(given[name])) problems.push(`"${name}" must be ${expected}`);
    }
    return problems;
  });
}

export function notOneOf(name: string, known: readonly string[]): string {
  return `${clip(name, LONGEST_SHOWN_NAME)} is not one of: ${known.join(', ')}`;
}
