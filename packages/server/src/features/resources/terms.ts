import { canonicalJson } from '../../base/json.ts';
import type { Values } from './entry.ts';

/** Values as text that is the same on every replica. `42`, `42n` and `'42'` give the same term. */
export function termsOf(values: Values): string[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${canonicalJson(asText(value))}`);
}

function asText(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return String(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return String(value.toJSON());
  // A schema may turn an id into a whole record, cycles included.
  if (depth > 2) return '';
  const inner = (item: unknown) => asText(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, inner);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([name, item]) => [name, inner(item)]));
}
