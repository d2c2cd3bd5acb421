import { UriTemplateError } from './error.ts';
import { type Content, contentOf, type Encoder, expandExpression } from './expand.ts';
import type { Matcher } from './match/matcher.ts';
import { type Slot, type Syntax, slotsOf } from './parse.ts';
import { encodeAll, encodeComponent } from './percent-encoding.ts';
import type { Values } from './types.ts';

/** Ever more thorough ways to escape. The first that reads back gives the most legible URI. */
const ENCODERS: readonly Encoder[] = [
  (text, { operator }) =>
    operator.reserved ? text.replace(/[^\w!$&-/:;=@[\]~]+/g, encodeAll) : encodeComponent(text),
  (text, { operator }) =>
    text.replace(operator.reserved ? /[^a-z\d/]+/gi : /[^a-z\d]+/gi, encodeAll),
  (text) => text.replace(/[^a-z\d]+/gi, encodeAll),
  encodeAll,
];

export function build(syntax: Syntax, matcher: Matcher, values: Values): string {
  const slots = slotsOf(syntax.parts);
  let lost: Slot | undefined;
  for (const encoder of ENCODERS) {
    const uri = write(syntax, values, encoder);
    const params = matcher.match(uri);
    const differing = slots.filter(
      (slot) => !params || !isSame(contentOf(slot, values), contentOf(slot, params)),
    );
    if (differing.length === 0) return uri;
    // Without a match, the likeliest cause is a variable that was left empty.
    lost =
      differing.find((slot) => !slot.operator.lead && !contentOf(slot, values)) ?? differing[0];
  }
  const { name, position } = lost as Slot;
  const cause = `No URI matches back to the value given for "${name}"`;
  throw new UriTemplateError(cause, syntax.source, position);
}

/** Expands, and opens the query with one `?` whichever parameters have values. */
function write({ source, parts }: Syntax, values: Values, encoder: Encoder): string {
  let uri = '';
  let inQuery = false;
  for (const part of parts) {
    const isLiteral = typeof part === 'string';
    const text = isLiteral ? part : expandExpression(source, part, values, encoder);
    inQuery ||= !isLiteral && part.operator.symbol === '?';
    const isParameter = inQuery && (isLiteral ? text[0] === '&' : text && part.operator.query);
    uri +=
      isParameter && !uri.includes('#') ? (uri.includes('?') ? '&' : '?') + text.slice(1) : text;
  }
  return uri;
}

function isSame(given: Content | undefined, found: Content | undefined): boolean {
  if (given === undefined || found === undefined || typeof found === 'string') {
    return given === found;
  }
  if (found instanceof Map) {
    return (
      given instanceof Map &&
      given.size === found.size &&
      [...found].every(([key, value]) => given.get(key) === value)
    );
  }
  // One value for an exploded variable is a list of one.
  const list = [given].flat();
  return list.length === found.length && list.every((member, index) => member === found[index]);
}
