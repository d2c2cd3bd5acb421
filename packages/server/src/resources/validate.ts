import type { StandardSchemaV1 } from '@standard-schema/spec';
import { type Awaitable, andThen, every } from '../awaitable.ts';
import { invalidParams } from '../errors.ts';
import { explain } from '../schema.ts';
import type { Values } from './entry.ts';
import type { Route } from './registry.ts';
import { decodeEscapes } from './uri-key.ts';

const NUL_OR_DOT_SEGMENT = /\0|(?:^|[/\\])\.\.?(?:[/\\]|$)/;

/** The values that handlers get for a route. A bad one throws -32602, naming its variable. */
export function validate(route: Route, schemas = route.entry.schemas): Awaitable<Values> {
  const { entry, matched, uri } = route;
  if (!entry.definition.allowDotSegments) refuseDotSegments(route);
  if (schemas.length === 0) return matched;

  const params = { ...matched };
  const convert = ([name, schema]: readonly [string, StandardSchemaV1]) =>
    andThen(schema['~standard'].validate(own(matched, name)), (result) => {
      if (result.issues) throw invalidValue(uri, name, explain(result.issues));
      params[name] = result.value;
      return true;
    });
  return andThen(every(schemas, convert), () => params);
}

/** A variable's value. A variable may be called `constructor`, and be absent. */
export function own(values: Values, name: string): unknown {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

function refuseDotSegments({ entry, matched, uri }: Route): void {
  const problem = 'it holds a NUL, or a "." or ".." path segment';
  if (entry.isOpaque && isUnsafe(decodeEscapes(uri))) {
    throw invalidParams(`Invalid URI ${uri}: ${problem}`, { uri });
  }
  for (const name in matched) {
    if (isUnsafe(matched[name])) throw invalidValue(uri, name, problem);
  }
}

function isUnsafe(value: unknown): boolean {
  if (typeof value === 'string') return NUL_OR_DOT_SEGMENT.test(value);
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(isUnsafe);
}

function invalidValue(uri: string, variable: string, problem: string): Error {
  return invalidParams(`Invalid value for "${variable}" in ${uri}: ${problem}`, { uri, variable });
}
