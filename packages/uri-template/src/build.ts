import { contentOf, type Encoder, expand } from './expand.ts';
import { errorAt, isSlot, leadOf, type Part, type Slot } from './parse.ts';
import { encodeAll } from './percent-encoding.ts';
import type { Matcher, Values } from './types.ts';

/** Ever more thorough ways to escape. The first that reads back gives the most legible URI. */
const ENCODERS = [
  [/[^\w.~-]+/g, /[^\w!$&-;=@[\]~]+/g],
  [/[^a-z\d]+/gi, /[^a-z\d/]+/gi],
  [/[^a-z\d]+/gi],
  [/.+/gs],
].map(
  ([simple, reserved = simple]): Encoder =>
    (text, slot) =>
      text.replace((slot.reserved ? reserved : simple) as RegExp, encodeAll),
);

export function build(parts: readonly Part[], values: Values, match: Matcher): string {
  const slots = parts.filter(isSlot);
  let lost: Slot | undefined;
  for (const encoder of ENCODERS) {
    const uri = expand(parts, values, encoder);
    const params = match(uri);
    lost = params
      ? slots.find((slot) => describe(slot, values) !== describe(slot, params))
      : (slots.find((slot) => !leadOf(slot) && !contentOf(slot, values)) ?? slots[0]);
    if (!lost) return uri;
  }
  throw errorAt(lost as Slot, 'would not match back from any URI');
}

/** Equal for values that count as the same: a number and its digits, or maps in any order. */
function describe(slot: Slot, values: Values): string | undefined {
  const content = contentOf(slot, values);
  if (typeof content === 'object') {
    return JSON.stringify(content[0]?.length === 2 ? content.sort() : content);
  }
  // One value for an exploded variable is a list of one.
  return JSON.stringify(slot.explode && content !== undefined ? [[content]] : content);
}
