import { UriTemplateError } from './error.ts';
import { OPERATORS, type Operator, SIMPLE } from './operators.ts';
import { encodeReserved } from './percent-encoding.ts';

/** One use of a variable in a template. */
export interface Slot {
  readonly name: string;
  readonly operator: Operator;
  readonly explode: boolean;
  readonly maxLength: number | undefined;
  readonly position: number;
  /** Every object inherits this name (`constructor`, `__proto__`), so it needs care as a key. */
  readonly inherited: boolean;
}

export interface Expression {
  readonly operator: Operator;
  readonly slots: readonly Slot[];
}

/** An expression, or literal text as it is written into a URI. */
export type Part = string | Expression;

/** A template's text, and the parts that it is made of. */
export interface Syntax {
  readonly source: string;
  readonly parts: readonly Part[];
}

const BAD_IN_A_LITERAL = /[}\p{Cc}\p{Cs}]|%(?![\da-f]{2})/iu;
const NAME = /^(?:\w|%[\da-fA-F]{2})(?:\.?(?:\w|%[\da-fA-F]{2}))*/;

export function parse(source: string): Syntax {
  const parts: Part[] = [];
  let at = 0;
  while (at < source.length) {
    let open = source.indexOf('{', at);
    if (open < 0) open = source.length;
    if (open > at) parts.push(parseLiteral(source, at, open));
    if (open === source.length) break;

    const close = source.indexOf('}', open);
    if (close < 0) throw new UriTemplateError('This "{" is never closed', source, open);
    parts.push(parseExpression(source, open + 1, close));
    at = close + 1;
  }
  // A copy sheds the spare room of a grown array, which counts when there are 100,000.
  return { source, parts: parts.slice() };
}

export function slotsOf(parts: readonly Part[]): Slot[] {
  return parts.flatMap((part) => (typeof part === 'string' ? [] : part.slots));
}

function parseLiteral(source: string, start: number, end: number): string {
  const text = source.slice(start, end);
  const bad = BAD_IN_A_LITERAL.exec(text);
  if (!bad) return encodeReserved(text);
  const cause = bad[0] === '%' ? 'A plain "%" is written "%25"' : unexpected(bad[0]);
  throw new UriTemplateError(cause, source, start + bad.index);
}

function parseExpression(source: string, start: number, end: number): Expression {
  const operator = OPERATORS.find(({ symbol }) => symbol === source[start]) ?? SIMPLE;
  const slots: Slot[] = [];
  let position = start + operator.symbol.length;
  for (const text of source.slice(position, end).split(',')) {
    slots.push(parseSlot(source, position, text, operator));
    position += text.length + 1;
  }
  return { operator, slots };
}

function parseSlot(source: string, position: number, text: string, operator: Operator): Slot {
  const name = NAME.exec(text)?.[0];
  if (!name) throw new UriTemplateError('Expected a variable name', source, position);

  const modifier = /^(?:\*|:\d*)?/.exec(text.slice(name.length))?.[0] ?? '';
  const hasPrefix = modifier.startsWith(':');
  if (hasPrefix && !/^:[1-9]\d{0,3}$/.test(modifier)) {
    const cause = 'Expected a length from 1 to 9999';
    throw new UriTemplateError(cause, source, position + name.length + 1);
  }

  const length = name.length + modifier.length;
  if (length < text.length) {
    const cause = `${unexpected(text.charAt(length))} after the variable "${name}"`;
    throw new UriTemplateError(cause, source, position + length);
  }
  return {
    name,
    operator,
    explode: modifier === '*',
    maxLength: hasPrefix ? Number(modifier.slice(1)) : undefined,
    position,
    inherited: name in Object.prototype,
  };
}

function unexpected(character: string): string {
  return `Unexpected ${JSON.stringify(character)}`;
}
