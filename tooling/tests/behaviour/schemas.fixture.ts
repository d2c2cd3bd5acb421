import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as protocol from '@mcp-resources/protocol';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

export const MODERN = '2026-07-28';
export const LEGACY_REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];

const vectors = process.env.TEST_VECTORS;
const loaded = new Map<string, ReturnType<typeof load>>();

function load(revision: string) {
  const schema = JSON.parse(readFileSync(join(vectors, 'mcp-schema', `${revision}.json`), 'utf8'));
  if (revision === MODERN) {
    // The published schema refuses values that the specification's own types allow.
    schema.$defs.JSONValue.anyOf.push({ type: ['number', 'null'] });
    schema.$defs.ElicitResult.properties.content.additionalProperties.anyOf.push({
      type: 'number',
    });
  }
  const options = { strict: false, validateSchema: false, code: { optimize: false } };
  const ajv = schema.$defs ? new Ajv2020(options) : new Ajv(options);
  addFormats(ajv);
  ajv.addSchema(schema, 'mcp');
  return { ajv, types: `mcp#/${schema.$defs ? '$defs' : 'definitions'}` };
}

/**
 * Why a value is not of a type, if it is not. The judge is the revision's published JSON Schema or,
 * without `TEST_VECTORS`, our own schemas.
 */
export function mismatch(revision: string, type: string, value: unknown): string | undefined {
  if (!vectors)
    return new Map(Object.entries(protocol)).get(`${type}Schema`).safeParse(value).error?.message;

  if (!loaded.has(revision)) loaded.set(revision, load(revision));
  const { ajv, types } = loaded.get(revision);
  const validate = ajv.getSchema(`${types}/${type}`);
  if (!validate) return 'the revision has no such type';
  return validate(value) ? undefined : ajv.errorsText(validate.errors);
}
