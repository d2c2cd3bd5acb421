import { isObject, isPlainObject } from '../../base/json.ts';

/** What a field of a definition may hold, as a test and in words. */
export type Kind = readonly [test: (value: unknown) => boolean, expected: string];

export const FUNCTION: Kind = [(value) => typeof value === 'function', 'a function'];
export const BOOLEAN: Kind = [(value) => typeof value === 'boolean', 'true or false'];
export const OBJECT: Kind = [isObject, 'an object'];
export const DURATION: Kind = [(ms) => typeof ms === 'number' && ms > 0, 'a number above 0'];
/** For a field that is checked where it is used. */
export const ANY: Kind = [() => true, ''];

const lettersOf = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');

/**
 * Throws for a field of the wrong kind, and for one that is not known: `scopes: ['admin']` guards
 * nothing, though it looks as if it did. The first of `fields` is required.
 */
export function checkDefinition(
  label: string,
  definition: object,
  fields: Readonly<Record<string, Kind>>,
  metadata: readonly string[] = [],
): void {
  const options = Object.keys(fields);
  for (const [name, [test, expected]] of Object.entries(fields)) {
    const value: unknown = Object(definition)[name];
    if ((value !== undefined || name === options[0]) && !test(value))
      throw new TypeError(`${label}: ${name} must be ${expected}`);
  }
  // An instance of a class has members of its own.
  if (!isPlainObject(definition)) return;
  const known = [...options, ...metadata];
  for (const [name, value] of Object.entries(definition)) {
    if (value === undefined || known.includes(name)) continue;
    const meant = known.find((field) => lettersOf(field) === lettersOf(name));
    const advice = meant ? `Write it as ${meant}.` : `The options are ${known.join(', ')}.`;
    throw new TypeError(`${label}: there is no option ${name}. ${advice}`);
  }
}
