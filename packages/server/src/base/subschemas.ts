import { isObject, type JsonObject } from './json.ts';

/** Keywords that hold data, however much it looks like a schema. */
const DATA = ['const', 'enum', 'default', 'examples', 'example', 'dependentRequired'];

/** Keywords that hold schemas under names of the author's choice. */
const BY_NAME = [
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  '$defs',
  'definitions',
];

/** The schemas directly within one. An unknown keyword may hold some, since `$ref` can point there. */
export function subschemas(schema: JsonObject): JsonObject[] {
  return Object.entries(schema)
    .filter(([keyword]) => !DATA.includes(keyword))
    .flatMap(([keyword, value]) =>
      BY_NAME.includes(keyword) && isObject(value) ? Object.values(value) : value,
    )
    .filter(isObject);
}

/** A schema and all those within it, at any depth. */
export function everySchema(schema: JsonObject): JsonObject[] {
  return [schema, ...subschemas(schema).flatMap(everySchema)];
}
