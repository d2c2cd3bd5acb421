import { errorAt, isSlot, type Part, type Slot } from './parse.ts';
import { charactersOf, encodeComponent, encodeReserved } from './percent-encoding.ts';
import type { Values } from './types.ts';

/** Replaces the RFC's way of escaping a value. */
export type Encoder = (text: string, slot: Slot) => string;

/** A list or a map as text. Each member is `[item]` or `[key, value]`, and there is at least one. */
type Members = string[][];

/** With an `encoder`, it also opens the query with one `?`, whichever parameters have values. */
export function expand(parts: readonly Part[], values: Values, encoder?: Encoder): string {
  let uri = '';
  let before = '';
  let hasQuery = false;
  for (const part of parts) {
    let text = part as string;
    if (isSlot(part)) {
      if (part.first) before = part.lead;
      hasQuery ||= part.operator === '?';
      const content = contentOf(part, values);
      if (content === undefined) continue;
      try {
        text = before + expandSlot(part, content, encoder);
      } catch (error) {
        throw error instanceof URIError ? errorAt(part, 'has half a surrogate pair') : error;
      }
      before = part.separator;
    }
    if (encoder && hasQuery && isParameter(part) && !uri.includes('#')) {
      text = text.replace(/^[?&]/, uri.includes('?') ? '&' : '?');
    }
    uri += text;
  }
  return uri;
}

function isParameter(part: Part): boolean {
  return isSlot(part) ? part.named : part[0] === '&';
}

/** The value of a variable as text, or `undefined` where the RFC counts it as undefined. */
export function contentOf(slot: Slot, values: Values): string | Members | undefined {
  const value = slot.inherited && !Object.hasOwn(values, slot.name) ? null : values[slot.name];
  if (typeof value === 'string') return value;
  if (!isDefined(value)) return undefined;

  const members = typeof value === 'object' && membersOf(value);
  if (!members) return textOf(value, slot);
  const defined = members.filter((member) => isDefined(member.at(-1)));
  return defined[0] && defined.map((member) => member.map((each) => textOf(each, slot)));
}

function membersOf(value: object): unknown[][] | false {
  if (Array.isArray(value)) return value.map((item) => [item]);
  if (value instanceof Map) return [...value];
  // Not any object: a `Date` has no entries, and would vanish from the URI without a word.
  return Object.prototype.toString.call(value) === '[object Object]' && Object.entries(value);
}

export function expandSlot(slot: Slot, content: string | Members, encoder = encode): string {
  const { name, maxLength, named } = slot;
  if (typeof content === 'string') {
    let text = content;
    if (text.length > maxLength) {
      // Where escapes pass through, each counts as one character and is never cut.
      const characters = slot.reserved && encoder === encode ? charactersOf(text) : [...text];
      text = characters.slice(0, maxLength).join('');
    }
    return assign(slot, named ? name : undefined, encoder(text, slot));
  }

  if (maxLength < Infinity) throw errorAt(slot, 'has a prefix, so it must be a primitive');
  const members = content.map((member) => member.map((text) => encoder(text, slot)));
  return (slot.explode ? members : [[members.join()]])
    .map((member) =>
      assign(slot, member.at(-2) ?? (named ? name : undefined), member.at(-1) as string),
    )
    .join(slot.separator);
}

function assign(slot: Slot, key: string | undefined, text: string): string {
  if (key === undefined) return text;
  return text || slot.operator !== ';' ? `${key}=${text}` : key;
}

function encode(text: string, slot: Slot): string {
  return slot.reserved ? encodeReserved(text) : encodeComponent(text);
}

function textOf(value: unknown, slot: Slot): string {
  if (Object(value) !== value && typeof value !== 'symbol') return `${value}`;
  throw errorAt(slot, 'must be a primitive, or a flat list or map');
}

function isDefined<T>(value: T): value is NonNullable<T> {
  return value !== undefined && value !== null;
}
