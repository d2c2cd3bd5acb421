import type { StandardSchemaV1 } from '@standard-schema/spec';
import { attempt } from '../../base/awaitable.ts';
import { invalidParams } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { describe } from '../../base/schema.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import { own } from '../resources/validate.ts';
import type { LooseTool } from '../tools/entry.ts';
import { inputSchema, notOneOf } from './inputs.ts';
import type { ToolParts } from './parts.ts';
import { readOnlyTool } from './read-only-tool.ts';
import { readForModel } from './read-tool.ts';

/** The longest name of an input that providers accept. */
const LONGEST_NAME = 64;

/** The tool that a resource's `tool` option asks for. */
export function toolForResource(entry: ResourceEntry, parts: ToolParts): LooseTool {
  const { title, name, description = `Reads ${name}.` } = entry.definition;
  const variables = variablesByInput(entry);
  const variableOf = (input: string) => variables.get(input) ?? input;
  const { properties, required } = inputsOf(entry, variables);
  // The values are validated by the read, as the text that they become in the URI.
  const check = (given: JsonObject) => {
    const named = Object.keys(given).map(variableOf);
    return [
      ...required
        .filter((input) => !named.includes(variableOf(input)))
        .map((input) => `${input} is required`),
      ...named
        .filter((variable) => ![...variables.values()].includes(variable))
        .map((variable) => notOneOf(variable, [...variables.keys()])),
    ];
  };
  return readOnlyTool<JsonObject>(
    {
      title: title ?? name,
      description,
      input: inputSchema(properties, required, check),
      allow: entry.visibleTo && (({ auth }) => entry.visibleTo?.(auth) ?? true),
    },
    parts.maxChars,
    (given, request) => {
      const values = Object.entries(given).map(([input, value]) => [variableOf(input), value]);
      return readForModel({ uri: uriOf(entry, Object.fromEntries(values)) }, request, parts);
    },
  );
}

/** A variable such as `page%5Bsize%5D` is offered under a name that providers accept. */
function variablesByInput({ template }: ResourceEntry): Map<string, string> {
  const names = template.variables.map(({ name }) => name);
  const variables = new Map<string, string>();
  for (const name of names) {
    const plain = name.replace(/(?:%[\da-f]{2}|[^\w.-])+/gi, '_').slice(0, LONGEST_NAME);
    let input = plain;
    for (let n = 2; variables.has(input) || (input !== name && names.includes(input)); n++) {
      input = `${plain.slice(0, LONGEST_NAME - `_${n}`.length)}_${n}`;
    }
    variables.set(input, name);
  }
  return variables;
}

function inputsOf({ template, definition }: ResourceEntry, variables: ReadonlyMap<string, string>) {
  const properties: [string, JsonObject][] = [];
  const required: string[] = [];
  for (const [input, name] of variables) {
    const variable = template.variables.find((candidate) => candidate.name === name);
    const schema = own(definition.params ?? {}, name) as StandardSchemaV1 | undefined;
    const plain = variable?.explode
      ? { type: 'array', items: { type: 'string' } }
      : { type: 'string' };
    properties.push([input, (schema && describeAt(input, schema)) ?? plain]);
    if (variable?.required || (schema && refusesAbsence(schema))) required.push(input);
  }
  return { properties: Object.fromEntries(properties), required };
}

/** A schema's JSON Schema, with its references moved to where it stands as the property `name`. */
function describeAt(name: string, schema: StandardSchemaV1): JsonObject | undefined {
  try {
    const { $schema: _, ...described } = describe(schema, 'input');
    if (Object.keys(described).length === 0) return undefined;
    return JSON.parse(JSON.stringify(described), (keyword, value) =>
      keyword === '$ref' && /^#(\/|$)/.test(value)
        ? `#/properties/${encodeURIComponent(name)}${value.slice(1)}`
        : value,
    );
  } catch {
    // A schema that has no JSON Schema, such as that of a date, still takes text.
    return undefined;
  }
}

/** An asynchronous schema cannot say so in time, and counts as optional. */
function refusesAbsence(schema: StandardSchemaV1): boolean {
  const verdict = attempt<StandardSchemaV1.Result<unknown>>(
    () => schema['~standard'].validate(undefined),
    () => ({ issues: [] }),
  );
  return 'issues' in verdict && verdict.issues !== undefined;
}

function uriOf(entry: ResourceEntry, values: JsonObject): string {
  try {
    return entry.uriFor(values);
  } catch (error) {
    throw invalidParams(`These arguments make no URI of ${entry.key}: ${(error as Error).message}`);
  }
}
