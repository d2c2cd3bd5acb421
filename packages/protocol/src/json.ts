import * as z from 'zod';
import type { Schema } from './primitives.ts';

/** Any value that JSON can hold. */
export type JSONValue = string | number | boolean | null | JSONObject | JSONArray;
/** A JSON object. */
export type JSONObject = { [key: string]: JSONValue };
/** A JSON array. */
export type JSONArray = JSONValue[];

// A loop, because a recursive schema overflows the stack on deeply nested input.
function isJSON(root: unknown): boolean {
  const values = new Set([root]);
  for (const value of values) {
    if (Array.isArray(value) || z.util.isPlainObject(value)) {
      for (const child of Object.values(value)) values.add(child);
    } else if (!isJSONScalar(value)) {
      return false;
    }
  }
  return true;
}

function isJSONScalar(value: unknown): boolean {
  return (
    value === null ||
    typeof value === 'string' ||
    typeof value === 'boolean' ||
    Number.isFinite(value)
  );
}

function json<T extends JSONValue>(container: z.ZodType): Schema<T> {
  return container.refine(isJSON, 'Invalid input: expected only JSON values') as Schema<T>;
}

/** Validates {@link JSONValue}. */
export const JSONValueSchema = json<JSONValue>(z.unknown());
/** Validates {@link JSONObject}. */
export const JSONObjectSchema = json<JSONObject>(z.record(z.string(), z.unknown()));
/** Validates {@link JSONArray}. */
export const JSONArraySchema = json<JSONArray>(z.array(z.unknown()));
