import type { StandardSchemaV1 } from '@standard-schema/spec';
import { attempt } from '../../base/awaitable.ts';
import { invalidParams } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { describe, type Validate } from '../../base/schema.ts';
import type { Dispatcher } from '../../dispatch/dispatcher.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import { own } from '../resources/validate.ts';
import type { LooseTool } from './entry.ts';
import { readAsBlocks, takes } from './resource-tools.ts';

/** The tool that a resource's `tool` option asks for. */
export function toolForResource(entry: ResourceEntry, dispatcher: Dispatcher): LooseTool {
  const { title, name, description = `Reads ${name}.` } = entry.definition;
  const advertised = inputSchemaOf(entry);
  const standard = {
    version: 1,
    vendor: 'mcp-resources',
    validate: checkNames(Object.keys(advertised.properties), advertised.required),
    jsonSchema: { input: () => advertised },
  };
  return {
    title: title ?? name,
    description,
    input: { '~standard': standard },
    annotations: { readOnlyHint: true },
    allow: entry.visibleTo && (({ auth }) => entry.visibleTo?.(auth) ?? true),
    call: (values, context) =>
      readAsBlocks(uriOf(entry, values as JsonObject), context, dispatcher),
  };
}

function inputSchemaOf({ template, definition }: ResourceEntry): ReturnType<typeof takes> {
  const properties: [string, JsonObject][] = [];
  const required: string[] = [];
  for (const variable of template.variables) {
    const schema = own(definition.params ?? {}, variable.name) as StandardSchemaV1 | undefined;
    const plain = variable.explode
      ? { type: 'array', items: { type: 'string' } }
      : { type: 'string' };
    properties.push([variable.name, (schema && describeAt(variable.name, schema)) ?? plain]);
    if (variable.required || (schema && refusesAbsence(schema))) required.push(variable.name);
  }
  return takes(Object.fromEntries(properties), required);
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

/** The values are validated by the read, as the text that they become in the URI. */
function checkNames(known: readonly string[], required: readonly string[]): Validate {
  return (input) => {
    const given = Object.entries(input as JsonObject).filter(([, value]) => value !== null);
    const names = given.map(([name]) => name);
    const problems = [
      ...required.filter((name) => !names.includes(name)).map((name) => `${name} is required`),
      ...names
        .filter((name) => !known.includes(name))
        .map((name) => `${name} is not one of: ${known.join(', ')}`),
    ];
    return problems.length > 0
      ? { issues: problems.map((message) => ({ message })) }
      : { value: Object.fromEntries(given) };
  };
}

function uriOf(entry: ResourceEntry, values: JsonObject): string {
  try {
    return entry.uriFor(values);
  } catch (error) {
    throw invalidParams(`These arguments make no URI of ${entry.key}: ${(error as Error).message}`);
  }
}
