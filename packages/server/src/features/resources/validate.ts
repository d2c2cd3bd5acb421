import { explain, type Validate } from '@mcp-resources/schema';
import { asAnyParserReads, isUnsafe } from '@mcp-resources/uri-template/spelling';
import { type Awaitable, andThen, every } from '../../base/awaitable.ts';
import { invalidParams } from '../../base/errors.ts';
import type { Values } from './entry.ts';
import type { Route } from './registry.ts';

/** The values that handlers get for a route. A bad one throws -32602, naming its variable. */
export function validate(route: Route, schemas = route.entry.schemas): Awaitable<Values> {
  const { entry, matched, uri } = route;
  if (!entry.definition.allowDotSegments) refuseDotSegments(route);
  if (schemas.length === 0) return matched;

  const params = { ...matched };
  const convert = ([name, check]: readonly [string, Validate]) =>
    andThen(check(own(matched, name)), (result) => {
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

function refuseDotSegments({ entry, matched, uri, requested = uri }: Route): void {
  const problem = 'it holds a NUL, or a "." or ".." path segment';
  if (entry.isOpaque && isUnsafe(asAnyParserReads(requested))) {
    throw invalidParams(`Invalid URI ${uri}: ${problem}`, { uri });
  }
  for (const name in matched) {
    if (isUnsafe(matched[name])) throw invalidValue(uri, name, problem);
  }
}

function invalidValue(uri: string, variable: string, problem: string): Error {
  return invalidParams(`Invalid value for "${variable}" in ${uri}: ${problem}`, { uri, variable });
}
