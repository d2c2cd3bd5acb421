import { UriTemplateError } from './error.ts';
import { encodeReserved } from './percent-encoding.ts';

/** The character that opens an expression, or the empty string for a simple one. */
export type Operator = '' | '+' | '#' | '.' | '/' | ';' | '?' | '&';

/** One use of a variable, with the rules of its operator (RFC 6570, appendix A). */
export interface Slot {
  readonly name: string;
  readonly operator: Operator;
  readonly explode: boolean;
  /** `Infinity` without a prefix. */
  readonly maxLength: number;
  /** Written before the first variable of the expression that has a value. */
  readonly lead: string;
  /** Written before each later one. It is `&` for a query parameter. */
  readonly separator: string;
  /** Written as `name=value`. */
  readonly named: boolean;
  /** Lets reserved characters and escapes through. */
  readonly reserved: boolean;
  /** The first of its expression. */
  readonly first: boolean;
  /** Its expression stands after a `?` and before any `#`. */
  readonly inQuery: boolean;
  /** Every object inherits this name (`constructor`, `__proto__`), so it needs care as a key. */
  readonly inherited: boolean;
  readonly source: string;
  readonly position: number;
}

/** A slot, or literal text as it is written into a URI. Text is cut before each `?`, `&` and `#`. */
export type Part = string | Slot;

const TOKEN = /\{[^}]*\}?|[^{][^{?&#]*/g;
const BAD_IN_A_LITERAL = /[}\p{Cc}\p{Cs}]|%(?![\da-f]{2})/iu;
const VARIABLE = /^((?:\w|%[\da-f]{2})(?:\.?(?:\w|%[\da-f]{2}))*)(\*|:([1-9]\d{0,3})\b)?/i;

const HINTS: Record<string, string> = {
  '%': 'Expected two hex digits after "%"',
  '-': 'Unexpected "-" (use "_" in a name)',
  ':': 'Expected one modifier, with a length from 1 to 9999',
};

export function parse(source: string): Part[] {
  let parts: Part[] = [];
  let start = 0;
  for (const token of source.match(TOKEN) ?? []) {
    parts = parts.concat((token[0] === '{' ? parseExpression : parseLiteral)(token, source, start));
    start += token.length;
  }
  return parts;
}

function parseLiteral(token: string, source: string, start: number): string {
  const bad = token.search(BAD_IN_A_LITERAL);
  if (bad >= 0) throw unexpected(source, start + bad);
  return encodeReserved(token);
}

function parseExpression(token: string, source: string, start: number): Slot[] {
  if (!token.endsWith('}')) throw new UriTemplateError('Unclosed "{"', source, start);

  const operator = (/^.([+#./;?&])/.exec(token)?.[1] ?? '') as Operator;
  const reserved = operator === '+' || operator === '#';
  const separator = operator === '?' ? '&' : (!reserved && operator) || ',';
  const texts = token.slice(operator.length + 1, -1).split(',');
  let next = start + operator.length + 1;

  return texts.map((text, index) => {
    const position = next;
    next += text.length + 1;
    const [valid, name, modifier, maxLength] = VARIABLE.exec(text) ?? [''];
    if (!name) throw new UriTemplateError('Expected a variable name', source, position);
    if (valid !== text) throw unexpected(source, position + valid.length);
    return {
      name,
      operator,
      explode: modifier === '*',
      maxLength: Number(maxLength ?? Infinity),
      lead: operator === '+' ? '' : operator,
      separator,
      named: separator === '&' || separator === ';',
      reserved,
      first: index === 0,
      inQuery: /^[^#?]*\?[^#]*$/.test(source.slice(0, start)),
      inherited: name in Object.prototype,
      source,
      position,
    };
  });
}

function unexpected(source: string, position: number): UriTemplateError {
  const [found = ''] = source.slice(position);
  return new UriTemplateError(
    HINTS[found] ?? `Unexpected ${JSON.stringify(found)}`,
    source,
    position,
  );
}

export function isSlot(part: unknown): part is Slot {
  return typeof part === 'object';
}

/** The character that a part starts with, when all of its expression is written. */
export function leadOf(part: Part): string {
  return isSlot(part) ? (part.first ? part.lead : part.separator) : part.charAt(0);
}

export function errorAt({ name, source, position }: Slot, cause: string): UriTemplateError {
  return new UriTemplateError(`"${name}" ${cause}`, source, position);
}
