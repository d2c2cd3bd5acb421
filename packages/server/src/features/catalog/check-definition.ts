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

const isText = (value: unknown): boolean => typeof value === 'string';

const isIcon = (icon: unknown): boolean => isObject(icon) && isText(icon.src);

function isAnnotations(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { audience = [], priority = 0, lastModified = '' } = value;
  return (
    Array.isArray(audience) &&
    audience.every((role) => role === 'user' || role === 'assistant') &&
    typeof priority === 'number' &&
    priority >= 0 &&
    priority <= 1 &&
    (isText(lastModified) || lastModified instanceof Date || lastModified === null)
  );
}

const METADATA = {
  name: [(value) => isText(value) && value !== '', 'a string that is not empty'],
  version: [isText, 'a string'],
  title: [isText, 'a string'],
  description: [isText, 'a string'],
  websiteUrl: [isText, 'a string'],
  mimeType: [isText, 'a string'],
  size: [(value) => Number.isSafeInteger(value) && (value as number) >= 0, 'a number of bytes'],
  icons: [(value) => Array.isArray(value) && value.every(isIcon), 'an array of { src }'],
  annotations: [
    isAnnotations,
    "an object, with an audience of 'user' or 'assistant', a priority from 0 to 1, and lastModified as ISO 8601 text",
  ],
  _meta: [isObject, 'an object'],
} satisfies Record<string, Test>;

type Thawed<T> = T extends object ? { -readonly [Key in keyof T]: Thawed<T[Key]> } : T;

/** The named fields of a definition, checked: one wrong value makes clients refuse a whole list. */
export function metadata<Source extends object, Name extends keyof typeof METADATA & keyof Source>(
  owner: string,
  source: Source,
  fields: readonly Name[],
): Thawed<Pick<Source, Name>> {
  const picked = {} as Pick<Source, Name>;
  for (const field of fields) {
    const value = source[field];
    if ((value === undefined || value === null) && field !== 'name' && field !== 'version')
      continue;
    const [test, expected] = METADATA[field];
    if (!test(value)) throw new TypeError(`${owner}: ${field} must be ${expected}`);
    picked[field] = value;
  }
  return picked as Thawed<Pick<Source, Name>>;
}
