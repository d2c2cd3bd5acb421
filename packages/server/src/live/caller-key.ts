import type { Auth } from '../base/auth.ts';
import { isPlainObject } from '../base/json.ts';

/** How deep a caller's own fields are followed, which also ends a cycle. */
const MOST_LEVELS = 12;

/**
 * Text that is the same only for callers who are the same in all but `expiresAt`. There is none for
 * a caller with a field that hides its content, such as a function or an instance of a class.
 */
export function callerKey(auth: Auth | undefined): string | undefined {
  return auth ? fieldsOf(auth, MOST_LEVELS, 'expiresAt') : '';
}

function fieldsOf(object: object, levels: number, except?: string): string | undefined {
  if (!isPlainObject(object)) return undefined;
  let all = '{';
  for (const name of Reflect.ownKeys(object)) {
    if (typeof name === 'symbol') return undefined;
    const text = name === except ? '' : textOf(object[name], levels - 1);
    if (text === undefined) return undefined;
    if (text) all += `${name.length}:${name}${text}`;
  }
  return `${all}}`;
}

function textOf(value: unknown, levels: number): string | undefined {
  if (typeof value === 'string') return `"${value.length}:${value}`;
  if (typeof value === 'function' || typeof value === 'symbol' || levels === 0) return undefined;
  if (typeof value !== 'object' || value === null) return `${typeof value} ${value};`;
  if (value instanceof Date || value instanceof URL) return textOf(value.toJSON(), levels);
  if (!(Array.isArray(value) || value instanceof Set || value instanceof Map))
    return fieldsOf(value, levels);

  let all = '[';
  for (const item of value) {
    const text = textOf(item, levels - 1);
    if (text === undefined) return undefined;
    all += text;
  }
  return `${all}]`;
}
