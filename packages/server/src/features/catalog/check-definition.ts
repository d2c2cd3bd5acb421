import { isObject, isPlainObject } from '../../base/json.ts';

/** What a field may hold, as a test and in words. */
type Test = readonly [test: (value: unknown) => boolean, expected: string];

const KINDS = {
  function: [(value) => typeof value === 'function', 'a function'],
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  object: [isObject, 'an object'],
  duration: [(ms) => typeof ms === 'number' && ms > 0, 'a number above 0'],
  // For a field that is checked where it is used.
  any: [() => true, ''],
} satisfies Record<string, Test>;

/** The fields of a definition, apart from its metadata. The first is required. */
export type Fields = Readonly<Record<string, keyof typeof KINDS | Test>>;

const lettersOf = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');

/**
 * Throws for a field of the wrong kind, and for one that is not known: `scopes: ['admin']` guards
 * nothing, though it looks as if it did.
 */
export function checkDefinition(
  label: string,
  definition: object,
  fields: Fields,
  metadata: readonly string[] = [],
): void {
  const options = Object.keys(fields);
  for (const name of options) {
    const value: unknown = Object(definition)[name];
    if (value === undefined && name !== options[0]) continue;
    const kind = fields[name] ?? 'any';
    const [test, expected] = typeof kind === 'string' ? KINDS[kind] : kind;
    if (!test(value)) throw new TypeError(`${label}: ${name} must be ${expected}`);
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
