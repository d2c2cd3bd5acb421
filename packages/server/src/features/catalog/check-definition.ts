import type { Report } from '../../base/errors.ts';
import { isPlainObject } from '../../base/json.ts';
import { isStandardSchema } from '../../base/schema.ts';
import { METADATA_FIELDS } from './metadata.ts';

const lettersOf = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');

const FIELD_BY_LETTERS = new Map(METADATA_FIELDS.map((field) => [lettersOf(field), field]));

const HOLD_SCHEMAS = ['params', 'input', 'output', 'arguments'];

/**
 * Checks that a definition has its handler, that its optional ones are functions, and that it has no
 * others: a misspelt rule or schema would leave it unguarded.
 */
export function checkHandlers<Source extends object>(
  owner: string,
  source: Source,
  names: readonly [keyof Source & string, ...(keyof Source & string)[]],
): void {
  for (const name of names) {
    if (typeof source[name] !== 'function' && (source[name] !== undefined || name === names[0])) {
      throw new TypeError(`${owner}: ${name} must be a function`);
    }
  }
  // An instance of a class has members of its own.
  if (Object.getPrototypeOf(source) !== Object.prototype) return;
  for (const [name, value] of Object.entries(source)) {
    const isActive = typeof value === 'function' || isStandardSchema(value) || /Schema$/.test(name);
    if (isActive && !names.includes(name as never) && !HOLD_SCHEMAS.includes(name)) {
      throw new TypeError(`${owner}: there is no option ${name}`);
    }
    const meant = FIELD_BY_LETTERS.get(lettersOf(name));
    if (meant && !(meant in source)) throw new TypeError(`${owner}: write ${name} as ${meant}`);
  }
}

/**
 * Reports the fields of a definition that mean nothing: `scopes: ['admin']` guards nothing, though it
 * looks as if it did. They do not throw, since a definition may keep state of its own in them.
 */
export function reportUnknownFields(
  owner: string,
  source: object,
  known: readonly string[],
  report: Report,
): void {
  if (!isPlainObject(source)) return;
  for (const [name, value] of Object.entries(source)) {
    if (value === undefined || known.includes(name) || METADATA_FIELDS.includes(name)) continue;
    report(
      new TypeError(
        `${owner}: there is no option ${name}, so it has no effect. The options are ${known.join(', ')}.`,
      ),
    );
  }
}

/** A definition's deadline. In an instance of a class, a member of that name is the class's own. */
export function timeoutOf(owner: string, source: object, report: Report): number | undefined {
  const ms = isPlainObject(source) ? source.timeoutMs : undefined;
  if (ms === undefined || (typeof ms === 'number' && ms > 0)) return ms;
  report(
    new TypeError(`${owner}: timeoutMs must be a number above 0, so ${String(ms)} has no effect`),
  );
  return undefined;
}
