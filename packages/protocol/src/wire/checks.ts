import { dropNulls, isObject, type JsonObject, nestsDeeperThan } from './json.ts';

/*
 * The schemas say the same as these, and a test holds the two together. Loading those would double
 * the time that a server needs to start.
 */

/** The most that a message may hold. */
export interface Bounds {
  /** Characters in a URI. */
  readonly uriLength: number;
  /** Levels of arrays and objects in a free-form value. */
  readonly nesting: number;
}

/** Says what is wrong with a value, naming its place. */
export type Check = (value: unknown, place: string, bounds: Bounds) => string | undefined;

function must(expected: string, test: (value: unknown) => boolean): Check {
  return (value, place) =>
    test(value) ? undefined : `Invalid params: ${place} must be ${expected}`;
}

export const string = must('a string', (value) => typeof value === 'string');
export const boolean = must('true or false', (value) => typeof value === 'boolean');
export const object = must('an object', isObject);
const array = must('an array', Array.isArray);

export function oneOf(...choices: readonly unknown[]): Check {
  return must(`one of ${choices.join(', ')}`, (value) => choices.includes(value));
}

/** What is wrong with a URI of this length, if anything. */
export function uriProblem({ length }: string, { uriLength }: Bounds): string | undefined {
  if (length > uriLength)
    return `The URI has ${length} characters, over limits.uriLength of ${uriLength}`;
}

export const uri: Check = (value, place, bounds) =>
  string(value, place, bounds) ?? uriProblem(value as string, bounds);

/** What is wrong with an object that may have any content, if anything. */
export function documentProblem(value: unknown, place: string, bounds: Bounds): string | undefined {
  if (!isObject(value)) return object(value, place, bounds);
  if (nestsDeeperThan(value, bounds.nesting))
    return `Invalid params: ${place} is nested deeper than limits.nesting of ${bounds.nesting}`;
}

export function optional(check: Check): Check {
  return (value, place, bounds) => (value === undefined ? undefined : check(value, place, bounds));
}

export function arrayOf(check: Check): Check {
  return (value, place, bounds) => {
    const inner = `each of ${place}`;
    return (
      array(value, place, bounds) ?? first(value as unknown[], (item) => check(item, inner, bounds))
    );
  };
}

export function recordOf(check: Check): Check {
  return (value, place, bounds) => {
    dropNulls(value);
    return (
      object(value, place, bounds) ??
      first(Object.entries(value as JsonObject), ([name, item]) => check(item, name, bounds))
    );
  };
}

/** An object with these fields, and any others. */
export function fields(checks: Record<string, Check>): Check {
  const entries = Object.entries(checks);
  return (value, place, bounds) => {
    dropNulls(value);
    return (
      object(value, place, bounds) ??
      first(entries, ([name, check]) => check((value as JsonObject)[name], name, bounds))
    );
  };
}

function first<Item>(
  items: readonly Item[],
  problemOf: (item: Item) => string | undefined,
): string | undefined {
  for (const item of items) {
    const problem = problemOf(item);
    if (problem) return problem;
  }
}
