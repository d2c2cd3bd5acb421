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

export function parse(source: string): Part[] {
  const fail = (cause: string, position: number): never => {
    throw new UriTemplateError(cause, source, position);
  };
  const unexpected = (position: number): never =>
    fail(
      HINTS[source.charAt(position)] ?? `Unexpected ${JSON.stringify(source[position])}`,
      position,
    );

  return [...source.matchAll(TOKEN)].flatMap<Part>(({ 0: token, index }) => {
    if (token[0] !== '{') {
      const bad = token.search(BAD_IN_A_LITERAL);
      return bad < 0 ? encodeReserved(token) : unexpected(index + bad);
    }
    if (!token.endsWith('}')) fail('Unclosed "{"', index);

    const operator = (/^.([+#./;?&])/.exec(token)?.[1] ?? '') as Operator;
    const reserved = operator === '+' || operator === '#';
    const separator = operator === '?' ? '&' : (!reserved && operator) || ',';
    let next = index + operator.length + 1;
    const texts = token.slice(next - index, -1).split(',');

    return texts.map((text, order) => {
      const position = next;
      next += text.length + 1;
      const [valid, name = '', modifier, maxLength] =
        VARIABLE.exec(text) ?? fail('Expected a variable name', position);
      if (valid !== text) unexpected(position + valid.length);
      return {
        name,
        operator,
        explode: modifier === '*',
        maxLength: Number(maxLength ?? Infinity),
        lead: operator === '+' ? '' : operator,
        separator,
        named: separator === '&' || separator === ';',
        reserved,
        first: order === 0,
        inQuery: /^[^#?]*\?[^#]*$/.test(source.slice(0, index)),
        inherited: name in Object.prototype,
        source,
        position,
      };
    });
  });
}

const HINTS: Record<string, string> = {
  '%': 'Expected two hex digits after "%"',
  ':': 'Expected one modifier: "*", or ":" and a length from 1 to 9999',
};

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
