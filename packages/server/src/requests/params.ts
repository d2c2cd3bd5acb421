import { LOGGING_LEVELS } from '@mcp-resources/protocol/constants';
import { invalidParams } from '../errors.ts';
import { isObject, type JsonObject, nestsDeeperThan } from '../json.ts';
import type { Limits } from '../options.ts';

/*
 * Checks of request parameters. The schemas of the protocol package say the same, and a test holds
 * the two together; loading those would double the time that a server needs to start.
 */

/** Throws -32602 for a wrong value, naming its place. */
export type Check = (value: unknown, place: string, limits: Limits) => void;

/** The parameters of a list. Some clients ask for the first page with `null` or an empty string. */
export interface Paged {
  readonly cursor?: string | null;
}

function kind(expected: string, test: (value: unknown) => boolean): Check {
  return (value, place) => {
    if (!test(value)) throw invalidParams(`Invalid params: ${place} must be ${expected}`);
  };
}

export const string = kind('a string', (value) => typeof value === 'string');
export const boolean = kind('true or false', (value) => typeof value === 'boolean');
export const object = kind('an object', isObject);
const array = kind('an array', Array.isArray);

export function oneOf(...choices: readonly string[]): Check {
  return kind(`one of ${choices.join(', ')}`, (value) => choices.includes(value as string));
}

export const loggingLevel = oneOf(...LOGGING_LEVELS);

export const uri: Check = (value, place, limits) => {
  string(value, place, limits);
  const { length } = value as string;
  if (length > limits.uriLength) {
    throw invalidParams(
      `The URI has ${length} characters, over limits.uriLength of ${limits.uriLength}`,
    );
  }
};

/** An object of any content, within the limit of nesting. */
export const document: Check = (value, place, limits) => {
  object(value, place, limits);
  if (nestsDeeperThan(value, limits.nesting)) {
    throw invalidParams(
      `Invalid params: ${place} is nested deeper than limits.nesting of ${limits.nesting}`,
    );
  }
};

export function optional(check: Check): Check {
  return (value, place, limits) => {
    if (value !== undefined) check(value, place, limits);
  };
}

export function arrayOf(check: Check): Check {
  return (value, place, limits) => {
    array(value, place, limits);
    const inner = `each of ${place}`;
    for (const item of value as unknown[]) check(item, inner, limits);
  };
}

export function recordOf(check: Check): Check {
  return (value, place, limits) => {
    object(value, place, limits);
    for (const [name, item] of Object.entries(value as JsonObject)) check(item, name, limits);
  };
}

/** An object with these fields, and any others. */
export function fields(checks: Record<string, Check>): Check {
  const entries = Object.entries(checks);
  return (value, place, limits) => {
    object(value, place, limits);
    for (const [name, check] of entries) check((value as JsonObject)[name], name, limits);
  };
}

export const paged = fields({
  cursor: (value, place, limits) => string(value ?? '', place, limits),
});

export const implementation = fields({ name: string, version: string });

export function isId(value: unknown): value is string | number {
  return typeof value === 'string' || Number.isSafeInteger(value);
}
