import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isObject, type JsonObject } from '../../base/json.ts';
import { describe } from '../../base/schema.ts';
import type { Completers } from './completer.ts';

/** Enough for an optional list of a named enum, and an end to a schema that refers to itself. */
const DEEPEST = 5;

/** Adds a completer for each variable that has none, and whose schema names its values. */
export function withEnums(
  completers: Completers | undefined,
  schemas: readonly (readonly [name: string, schema: StandardSchemaV1])[],
): Completers | undefined {
  const enums = schemas
    .filter(([name]) => !(completers && Object.hasOwn(completers, name) && completers[name]))
    .map(([name, schema]) => [name, valuesOf(schema)] as const)
    .filter(([, values]) => values.length > 0);
  return enums.length > 0 ? { ...completers, ...Object.fromEntries(enums) } : completers;
}

/** The values of an enum, or of a union of literals. */
function valuesOf(schema: StandardSchemaV1): string[] {
  let root: JsonObject;
  try {
    root = describe(schema, 'input');
  } catch {
    // It has no JSON Schema, as a date has none.
    return [];
  }
  const valuesIn = (node: unknown, depth: number): unknown[] => {
    if (!isObject(node) || depth > DEEPEST) return [];
    const named = Object(root.$defs)[String(node.$ref).replace('#/$defs/', '')];
    const inner = [node.anyOf, node.oneOf, node.items, named].flat();
    return [node.enum, node.const, ...inner.map((part) => valuesIn(part, depth + 1))].flat();
  };
  const values = valuesIn(root, 0).filter(
    (value) => value !== undefined && typeof value !== 'object',
  );
  return [...new Set(values.map(String))];
}
