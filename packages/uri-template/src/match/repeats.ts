import { errorAt, isSlot, leadOf, type Part, type Slot } from '../parse.ts';
import { groupByName } from '../variables.ts';
import { marksIn, stopsOf } from './traits.ts';

/** For each use of a repeated variable, the marks around it, which it therefore cannot hold. */
export type Fences = Map<Slot, number>;

// How well one end of a slot is known. Between them, its two ends may leave one thing unknown.
const FIXED = 0;
/** A separator marks it, but the variables beyond can add more of that separator. */
const FLOATING = 1;
/** Another value can touch it. */
const OPEN = 2;

/**
 * The uses of a repeated variable are compared once the URI has been split, which finds every
 * match only if separators leave one way to split it. Throws where they do not.
 */
export function fenceRepeats(parts: readonly Part[]): Fences {
  const repeats = groupByName(parts.filter(isSlot))
    .filter((uses) => uses[1])
    .flat();
  const fences: Fences = new Map(repeats.map((slot) => [slot, fenceOf(slot, parts)]));
  const stops = (slot: Slot): number => stopsOf(slot, false) | (fences.get(slot) ?? 0);

  const endOf = (own: Slot, outwards: Part[], forwards: boolean): number => {
    const mayBeAbsent = (part: Part): boolean => isSlot(part) && part.name !== own.name;
    let uncounted = 0;
    for (const slot of outwards.filter(isSlot)) {
      uncounted |= ~stops(slot) | (mayBeAbsent(slot) ? marksIn(leadOf(slot)) : 0);
    }
    let end = FIXED;
    for (const part of outwards) {
      const marks = marksIn(isSlot(part) ? (forwards ? leadOf(part) : '') : part);
      const isFence = marks & stops(own);
      if (!mayBeAbsent(part) && marks & ~uncounted) break;
      if (isFence & uncounted) end = FLOATING;
      if (isFence && !mayBeAbsent(part)) break;
      if (!isFence && isSlot(part)) return OPEN;
    }
    return end;
  };

  for (const slot of repeats) {
    const index = parts.indexOf(slot);
    const before = slot.named ? [] : [...parts.slice(0, index), leadOf(slot)].reverse();
    if (endOf(slot, before, false) + endOf(slot, parts.slice(index + 1), true) > FLOATING) {
      throw errorAt(slot, 'is repeated with no separator, so it cannot match in linear time');
    }
  }
  return fences;
}

function fenceOf(slot: Slot, parts: readonly Part[]): number {
  const index = parts.indexOf(slot);
  const [previous = '', next = ''] = [parts[index - 1], parts[index + 1]];
  // In literal text a dot separates no better than a dash does.
  const before = leadOf(slot) || (isSlot(previous) ? '' : previous.slice(-1).replace('.', ''));
  const after = isSlot(next) ? leadOf(next) : leadOf(next).replace('.', '');
  const own = slot.explode && !slot.named ? slot.separator : '';
  return slot.reserved ? 0 : marksIn(before + after) & ~marksIn(own);
}
