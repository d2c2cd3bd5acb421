import { UriTemplateError } from './error.ts';
import type { Expression, Slot, Syntax } from './parse.ts';
import { ESCAPE, encodeComponent, encodeReserved } from './percent-encoding.ts';
import type { Values } from './types.ts';

/** Replaces the RFC's way of escaping a value. */
export type Encoder = (text: string, slot: Slot) => string;

/** A value as text: a string, a list or a map. Lists and maps are never empty. */
export type Content = string | string[] | Map<string, string>;

// Where escapes pass through, a prefix counts each as one character and never cuts it.
const CHARACTERS_OR_ESCAPES = new RegExp(`${ESCAPE}|.`, 'gisu');

export function expand({ source, parts }: Syntax, values: Values): string {
  let uri = '';
  for (const part of parts) {
    uri += typeof part === 'string' ? part : expandExpression(source, part, values);
  }
  return uri;
}

export function expandExpression(
  source: string,
  { operator, slots }: Expression,
  values: Values,
  encoder?: Encoder,
): string {
  let text = '';
  let before = operator.lead;
  for (const slot of slots) {
    try {
      const content = contentOf(slot, values);
      if (content === undefined) continue;
      text += before + expandSlot(slot, content, encoder);
      before = operator.separator;
    } catch (error) {
      const cause = `Cannot expand "${slot.name}": ${(error as Error).message}`;
      throw new UriTemplateError(cause, source, slot.position);
    }
  }
  return text;
}

/** The value of a variable as text, or `undefined` where the RFC counts it as undefined. */
export function contentOf({ name, inherited }: Slot, values: Values): Content | undefined {
  const value = inherited && !Object.hasOwn(values, name) ? undefined : values[name];
  if (typeof value === 'string') return value;
  if (value === undefined || value === null) return undefined;

  if (Array.isArray(value)) {
    const list = value.filter(isDefined).map(textOf);
    return list.length > 0 ? list : undefined;
  }
  if (typeof value !== 'object' || !(value instanceof Map || isRecord(value))) return textOf(value);

  const map = new Map<string, string>();
  for (const [key, member] of value instanceof Map ? value : Object.entries(value)) {
    if (isDefined(member)) map.set(textOf(key), textOf(member));
  }
  return map.size > 0 ? map : undefined;
}

export function expandSlot(slot: Slot, content: Content, encoder: Encoder = encode): string {
  const { name, operator, maxLength } = slot;
  let text: string;
  if (typeof content === 'string') {
    const keepsEscapes = operator.reserved && encoder === encode;
    text = encoder(maxLength ? prefixOf(content, maxLength, keepsEscapes) : content, slot);
  } else if (maxLength) {
    throw new TypeError('a prefix cannot shorten a list or a map');
  } else if (slot.explode) {
    return explode(slot, content, encoder).join(operator.separator);
  } else {
    text = Array.from([...content].flat(), (member) => encoder(member, slot)).join();
  }
  return operator.named ? assign(slot, name, text) : text;
}

export function prefixOf(text: string, length: number, keepsEscapes = false): string {
  if (text.length <= length) return text;
  // No character is longer than the twelve of `%F0%9D%84%9E`.
  const head = text.slice(0, length * 12);
  const characters = keepsEscapes ? (head.match(CHARACTERS_OR_ESCAPES) ?? []) : [...head];
  return characters.slice(0, length).join('');
}

function explode(slot: Slot, content: Exclude<Content, string>, encoder: Encoder): string[] {
  return Array.from<string | [string, string], string>(content, (member) => {
    if (typeof member !== 'string') {
      return assign(slot, encoder(member[0], slot), encoder(member[1], slot));
    }
    const text = encoder(member, slot);
    return slot.operator.named ? assign(slot, slot.name, text) : text;
  });
}

function assign({ operator }: Slot, name: string, text: string): string {
  return text === '' && operator.symbol === ';' ? name : `${name}=${text}`;
}

function encode(text: string, { operator }: Slot): string {
  return operator.reserved ? encodeReserved(text) : encodeComponent(text);
}

function textOf(value: unknown): string {
  const type = typeof value;
  if (type !== 'object' && type !== 'function' && type !== 'symbol') return `${value}`;
  throw new TypeError('expected a string, number or boolean, or a flat list or map of those');
}

function isDefined(value: unknown): boolean {
  return value !== undefined && value !== null;
}

/** A `Date` or a `Set` has no entries of its own, and would vanish from the URI without a word. */
function isRecord(value: object): boolean {
  return Object.prototype.toString.call(value) === '[object Object]';
}
