import { isObject } from './json.ts';

/** What a field may hold, as a test and in words. */
type Test = readonly [test: (value: unknown) => boolean, expected: string];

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
