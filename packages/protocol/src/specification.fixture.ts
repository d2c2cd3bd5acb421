import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as protocol from './index.ts';

const vectors = process.env.TEST_VECTORS;
export const hasVectors = Boolean(vectors);

const pathTo = (...parts) => join(vectors, 'mcp-schema', ...parts);
const readJSON = (...parts) => JSON.parse(readFileSync(pathTo(...parts), 'utf8'));

/** The definitions of a revision's JSON Schema, by name. */
export function definitionsOf(revision) {
  const schema = readJSON(`${revision}.json`);
  return schema.$defs ?? schema.definitions;
}

/** The specification's examples, each with the name of its type. */
export function examples() {
  const folder = 'examples-2026-07-28';
  return readdirSync(pathTo(folder)).flatMap((name) =>
    readdirSync(pathTo(folder, name)).map((file) => ({
      name,
      file,
      value: readJSON(folder, name, file),
    })),
  );
}

// Names that clash with globals, and names that a later revision replaced.
const ourNames = {
  Error: 'JSONRPCErrorObject',
  Request: 'JSONRPCRequest',
  Notification: 'JSONRPCNotification',
  JSONRPCError: 'JSONRPCErrorResponse',
  ResourceReference: 'ResourceTemplateReference',
};

const exported = new Map(Object.entries(protocol));

export const schemaFor = (name) => exported.get(`${ourNames[name] ?? name}Schema`);

const scalars = { integer: 1, number: 0.5, boolean: true, null: null };
const strings = { uri: 'file:///a.txt', 'uri-template': 'file:///{path}', byte: 'AAEC' };

/**
 * Values for a node of a JSON Schema. The first has every field; the rest each take another
 * branch of a union, or leave out the optional fields of one object.
 */
export function samplesOf(node, definitions) {
  const samples = (child) => samplesOf(child, definitions);
  if (node.$ref) {
    const name = node.$ref.split('/').at(-1);
    return name === 'JSONValue' ? ['x', [{ a: 1 }]] : samples(definitions[name]);
  }
  if ('const' in node) return [node.const];
  if (node.enum) return node.enum;
  if (node.anyOf) return node.anyOf.flatMap(samples);
  if (node.allOf && !node.type)
    return [Object.assign({}, ...node.allOf.map((part) => samples(part)[0]))];
  if (Array.isArray(node.type)) return node.type.flatMap((type) => samples({ type }));
  if (node.type === 'array') return samples(node.items).map((item) => [item]);
  if (node.type === 'object') return objectSamples(node, samples);
  if (node.type in scalars) return [scalars[node.type]];
  return [strings[node.format] ?? 'x'];
}

function objectSamples({ properties = {}, additionalProperties, required = [] }, samples) {
  const fields = Object.entries({
    ...properties,
    ...(typeof additionalProperties === 'object' && { other: additionalProperties }),
  }).map(([key, child]) => [key, samples(child)]);
  const full = Object.fromEntries(fields.map(([key, values]) => [key, values[0]]));
  const variants = fields.flatMap(([key, values]) =>
    values.slice(1).map((value) => ({ ...full, [key]: value })),
  );
  return [full, ...variants, Object.fromEntries(required.map((key) => [key, full[key]]))];
}

const replacements = [
  null,
  true,
  -1,
  2,
  1.5,
  '',
  'not valid {',
  [],
  [null],
  {},
  Array(101).fill('x'),
];

/** Every value that differs from this one by a single replaced or missing part. */
export function* mutationsOf(value, path = '') {
  for (const replacement of replacements) {
    yield { change: `${path} = ${JSON.stringify(replacement).slice(0, 20)}`, mutant: replacement };
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    if (!Array.isArray(value)) {
      const { [key]: _, ...mutant } = value;
      yield { change: `${path}.${key} missing`, mutant };
    }
    for (const { change, mutant } of mutationsOf(child, `${path}.${key}`)) {
      yield {
        change,
        mutant: Array.isArray(value)
          ? value.with(Number(key), mutant)
          : { ...value, [key]: mutant },
      };
    }
  }
}
