import { isSlot, leadOf, type Slot } from '../parse.ts';
import { charactersOf, normalize, normalizeEscapes } from '../percent-encoding.ts';
import type { Field, Group, Piece } from './parameters.ts';
import type { Fences } from './repeats.ts';
import { marksIn, stopsOf } from './traits.ts';

// What a reading scores. Each outweighs any number of the next that a template is likely to have.
const NAMED_PARAMETER = 2 ** 30;
export const RESPELT_LITERAL = -(2 ** 20);
const REPEATED_VARIABLE = 2 ** 10;
const VARIABLE = 1;

/** Reads either literal text or a run of characters, and then goes on to one of `next`. */
export interface State {
  readonly id: number;
  /** Where readings score alike, the first of these is taken. */
  readonly next: State[];
  /** The characters of the literal, as the template has them and normalized. */
  readonly written: readonly string[];
  readonly normal: readonly string[];
  /** A run holds `min` to `max` characters, none with a trait in `stops`. A literal has `min`. */
  readonly stops: number;
  readonly min: number;
  readonly max: number;
  readonly gain: number;
  /** What the text that this state reads belongs to. */
  readonly owner?: Slot | Field;
  readonly isKey?: boolean;
}

/**
 * Normalizes text that follows a value. Escaped, a reserved character is part of the value (RFC 3986,
 * section 2.2), so one that ends it gets a spelling that no normalized URI has.
 */
function asSeparator(text: string): string {
  return normalizeEscapes(text).replace(/^[!$'-,:@[\]]/, (mark) =>
    text[0] === mark ? '%41' : mark,
  );
}

/**
 * All the ways to read a URI as a template. The accepting state comes first and the start last,
 * and a state that can read nothing comes after the runs that it leads to.
 *
 * It is built backwards: each function takes the state that follows and returns the one to enter by.
 */
export function createAutomaton(
  pieces: readonly Piece[],
  exact: boolean,
  fences: Fences,
  collector: Slot | undefined,
): State[] {
  const states: State[] = [];

  function state(next: State[], details?: Partial<State>): State {
    const id = states.length;
    const blank = { written: [], normal: [], stops: 0, min: 0, max: 0, gain: 0 };
    states[id] = { id, next, ...blank, ...details };
    return states[id];
  }

  function literal(text: string, next: State, gain = 0, spell = normalizeEscapes): State {
    if (!text) return next;
    const written = charactersOf(text);
    return state([next], { written, normal: charactersOf(spell(text)), min: written.length, gain });
  }

  function run(slot: Slot, next: State, min: number, moreStops = '', isKey = false): State {
    const stops = stopsOf(slot, exact) | marksIn(moreStops) | (fences.get(slot) ?? 0);
    return state([next], { owner: slot, stops, min, max: slot.maxLength, isKey });
  }

  /** `name=value` under the variable's own name, or else `key=value`, an entry of a map. */
  function pair(slot: Slot, next: State, ownName: boolean): State {
    // A separator ends each entry, except a dot, which values hold unescaped.
    const stops = slot.explode ? slot.separator.replace('.', '') : '';
    const dropsEquals = slot.operator === ';';
    const forms = [literal('=', run(slot, next, Number(exact && dropsEquals), stops))];
    if (dropsEquals || !exact) forms.push(state([next], { owner: slot }));
    return ownName
      ? literal(slot.name, state(forms), NAMED_PARAMETER)
      : run(slot, state(forms), Number(!exact), `=${stops}`, true);
  }

  function pairs(slot: Slot, next: State, ownName: boolean): State {
    const again = state([]);
    const entry = pair(slot, again, ownName);
    if (slot.explode) again.next.push(literal(slot.separator, entry));
    again.next.push(next);
    return entry;
  }

  function variable(slot: Slot, next: State): State {
    const mayBeMap = exact ? slot.explode && !slot.reserved : slot === collector;
    const forms = mayBeMap ? [pairs(slot, next, false)] : [];
    const mayBeEmpty = exact || slot.reserved || slot.inQuery || leadOf(slot);
    forms.push(slot.named ? pairs(slot, next, true) : run(slot, next, Number(!mayBeEmpty)));
    return state(forms, { gain: fences.has(slot) ? REPEATED_VARIABLE : VARIABLE });
  }

  function group({ lead, separator, members }: Group, next: State): State {
    const first: State[] = [];
    const again = state([]);
    const offer = (entry: State, leads: string, separators: string): void => {
      for (const text of leads) first.push(literal(text, entry));
      for (const text of separators) again.next.push(literal(text, entry));
    };
    // `expand` writes `&b=2` for `{?a}{&b}` without `a`, and `?a=1?b=2` for `{?a}{?b}`.
    const laterLeads = Array.isArray(members[0]) || lead !== '?' ? lead : '?&';
    for (const member of members) {
      if (Array.isArray(member)) {
        const entry = state([sequence(member, again)], { owner: member, gain: NAMED_PARAMETER });
        offer(entry, laterLeads, separator);
        continue;
      }
      const separators = member.inQuery && member.lead === '?' ? '&?' : separator;
      offer(pair(member, again, true), member.lead === '&' ? laterLeads : lead, separators);
      if (member === collector) {
        offer(state([pair(member, again, false)], { gain: VARIABLE }), lead, separator);
      }
    }
    again.next.push(next);
    if (!members.some(Array.isArray)) first.push(next, literal(lead === '?' ? lead : '', next));
    return state(first);
  }

  function sequence(items: readonly Piece[], end: State): State {
    // Within an expression, what comes next depends on whether any variable has had a value yet.
    let afterValue = end;
    let next = end;
    for (const [index, item] of [...items.entries()].reverse()) {
      if (typeof item === 'string') {
        const spell = items === pieces && !index ? normalize : normalizeEscapes;
        next = literal(item, next, 0, isSlot(items[index - 1]) ? asSeparator : spell);
      } else if ('members' in item) {
        next = group(item, next);
      } else {
        const entry = variable(item, afterValue);
        next = exact || leadOf(item) ? state([literal(item.lead, entry), next]) : entry;
        if (!item.first) {
          afterValue = state([literal(item.separator, entry, 0, asSeparator), afterValue]);
          continue;
        }
      }
      afterValue = next;
    }
    return next;
  }

  state([sequence(pieces, state([]))]);
  return states;
}
