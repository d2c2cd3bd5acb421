import { LOGGING_LEVELS } from '@mcp-resources/protocol/constants';
import { invalidParams } from './errors.ts';
import { isObject, type JsonObject, nestsDeeperThan } from './json.ts';
import type { Limits } from './options.ts';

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

function refuse(place: string, expected: string): never {
  throw invalidParams(`Invalid params: ${place} must be ${expected}`);
}

export const string: Check = (value, place) => {
  if (typeof value !== 'string') refuse(place, 'a string');
};

export const boolean: Check = (value, place) => {
  if (typeof value !== 'boolean') refuse(place, 'true or false');
};

export const object: Check = (value, place) => {
  if (!isObject(value)) refuse(place, 'an object');
};

export function oneOf(...choices: readonly string[]): Check {
  return (value, place) => {
    if (!choices.includes(value as string)) refuse(place, `one of ${choices.join(', ')}`);
  };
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
    if (!Array.isArray(value)) refuse(place, 'an array');
    const inner = `each of ${place}`;
    for (const item of value) check(item, inner, limits);
  };
}

/** Many clients write an absent field as `null`. Removes those, so that no handler has to know. */
export function dropNulls(value: unknown): void {
  if (!isObject(value)) return;
  for (const name of Object.keys(value)) if (value[name] === null) delete value[name];
}

export function recordOf(check: Check): Check {
  return (value, place, limits) => {
    object(value, place, limits);
    dropNulls(value);
    for (const [name, item] of Object.entries(value as JsonObject)) check(item, name, limits);
  };
}

/** An object with these fields, and any others. */
export function fields(checks: Record<string, Check>): Check {
  const entries = Object.entries(checks);
  return (value, place, limits) => {
    object(value, place, limits);
    dropNulls(value);
    for (const [name, check] of entries) check((value as JsonObject)[name], name, limits);
  };
}

export const paged = fields({ cursor: optional(string) });

// Every read passes these two, and `fields` is slow to look names up.
export const addressed: Check = (value, place, limits) => {
  object(value, place, limits);
  uri((value as JsonObject).uri, 'uri', limits);
};

export const implementation: Check = (value, place, limits) => {
  object(value, place, limits);
  string((value as JsonObject).name, 'name', limits);
  string((value as JsonObject).version, 'version', limits);
};

export function isId(value: unknown): value is string | number {
  return typeof value === 'string' || Number.isSafeInteger(value);
}
