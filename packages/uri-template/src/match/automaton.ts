import type { Expression, Slot, Syntax } from '../parse.ts';
import { exactStops, type Fences, lenientStops } from './bounds.ts';
import { type Characters, marksIn, toCharacters } from './characters.ts';
import { collectorOf, type Field, type Group, isGroup, type Piece } from './parameters.ts';

// What a reading scores. Each outweighs any number of the next that a template is likely to have.
const NAMED_PARAMETER = 2 ** 30;
export const RESPELT_LITERAL = -(2 ** 20);
const REPEATED_VARIABLE = 2 ** 10;
const VARIABLE = 1;

/** Reads either fixed text or a run of characters, and then goes on to one of `next`. */
export interface State {
  readonly id: number;
  /** Where readings score alike, the first of these is taken. */
  readonly next: State[];
  readonly literal: Characters | undefined;
  /** Whether `literal` may be escaped otherwise than the template has it. Separators may not. */
  readonly respellable: boolean;
  /** A run holds `min` to `max` characters, none of which has a trait in `stops`. */
  readonly stops: number;
  readonly min: number;
  readonly max: number;
  readonly gain: number;
  /** What the text that this state reads belongs to. */
  readonly owner: Slot | Field | undefined;
  readonly isKey: boolean;
}

/**
 * All the ways to read a URI as a template. It is built from the end backwards, so each method
 * takes the state that follows and returns the state to enter by.
 */
export class Automaton {
  /** The accepting state comes first. A state that can read nothing comes after those it leads to. */
  readonly states: State[] = [];
  readonly start: State;
  readonly #exact: boolean;
  readonly #fences: Fences;
  readonly #collector: Slot | undefined;
  readonly #mayBeEmpty: (slot: Slot) => boolean;

  constructor({ source, parts }: Syntax, pieces: readonly Piece[], fences: Fences, exact: boolean) {
    this.#exact = exact;
    this.#fences = fences;
    this.#collector = collectorOf(parts);
    this.#mayBeEmpty = ({ operator, position }) =>
      exact || operator.reserved || /^[^#]*\?[^#]*$/.test(source.slice(0, position));
    this.start = this.#sequence(pieces, this.#add([]));
  }

  #add(next: State[], details?: Partial<State>): State {
    const state: State = {
      id: this.states.length,
      next,
      literal: undefined,
      respellable: false,
      stops: 0,
      min: 0,
      max: 0,
      gain: 0,
      owner: undefined,
      isKey: false,
      ...details,
    };
    this.states.push(state);
    return state;
  }

  #text(text: string, next: State, details?: Partial<State>): State {
    return text ? this.#add([next], { literal: toCharacters(text), ...details }) : next;
  }

  #sequence(pieces: readonly Piece[], end: State): State {
    return pieces.reduceRight((next, piece) => {
      if (typeof piece === 'string') return this.#text(piece, next, { respellable: true });
      return isGroup(piece) ? this.#group(piece, next) : this.#expression(piece, next);
    }, end);
  }

  #expression({ operator, slots }: Expression, next: State): State {
    let afterValue = next;
    let beforeValues = next;
    for (const [index, slot] of [...slots.entries()].reverse()) {
      const entry = this.#variable(slot, afterValue, index === 0 && !operator.lead);
      if (index === 0 && !operator.lead && !this.#exact) return entry;
      beforeValues = this.#add([this.#text(operator.lead, entry), beforeValues]);
      if (index > 0) afterValue = this.#add([this.#text(operator.separator, entry), afterValue]);
    }
    return beforeValues;
  }

  #group({ lead, separator, expressions, fields }: Group, next: State): State {
    const first: State[] = [];
    const again = this.#add([]);
    const offer = (entry: State): void => {
      first.push(this.#text(lead, entry));
      again.next.push(this.#text(separator, entry));
    };
    for (const field of fields) {
      offer(this.#add([this.#sequence(field, again)], { owner: field, gain: NAMED_PARAMETER }));
    }
    for (const [index, { operator, slots }] of expressions.entries()) {
      for (const slot of slots) {
        const entry = this.#parameter(slot, again);
        offer(entry);
        if (slot === this.#collector) offer(this.#pair(slot, again, VARIABLE));

        // `expand` writes `&b=2` for `{?a}{&b}` without `a`, and `?a=1?b=2` for `{?a}{?b}`.
        if (operator.lead === '&' && fields.length === 0) first.push(this.#text('&', entry));
        if (operator.lead === '?' && index + fields.length > 0) {
          again.next.push(this.#text('?', entry));
        }
      }
    }
    again.next.push(next);
    if (fields.length === 0) first.push(next, this.#text(lead === '?' ? lead : '', next));
    return this.#add(first);
  }

  #variable(slot: Slot, next: State, isFirst: boolean): State {
    const { operator, explode } = slot;
    const forms: State[] = [];
    if (operator.named) {
      const parameter = (after: State): State => this.#parameter(slot, after);
      forms.push(explode ? this.#repeat(slot, next, parameter) : parameter(next));
    }
    if (this.#exact ? explode && !operator.reserved : slot === this.#collector) {
      forms.push(this.#repeat(slot, next, (after) => this.#pair(slot, after, 0)));
    }
    if (!operator.named) {
      forms.push(this.#value(slot, next, { min: isFirst && !this.#mayBeEmpty(slot) ? 1 : 0 }));
    }
    return this.#add(forms, { gain: this.#fences.has(slot) ? REPEATED_VARIABLE : VARIABLE });
  }

  #repeat(slot: Slot, next: State, member: (after: State) => State): State {
    const again = this.#add([]);
    const entry = member(again);
    again.next.push(this.#text(slot.operator.separator, entry), next);
    return entry;
  }

  /** `name=value`, under the variable's own name. */
  #parameter(slot: Slot, next: State): State {
    const assignment = this.#assignment(slot, next);
    return this.#text(slot.name, assignment, { respellable: true, gain: NAMED_PARAMETER });
  }

  /** `key=value`, one entry of a map. */
  #pair(slot: Slot, next: State, gain: number): State {
    const stops = this.#stops(slot) | this.#memberStops(slot) | marksIn('=');
    const min = this.#exact ? 0 : 1;
    return this.#value(slot, this.#assignment(slot, next), { stops, min, gain, isKey: true });
  }

  #assignment(slot: Slot, next: State): State {
    const stops = this.#stops(slot) | this.#memberStops(slot);
    const dropsEquals = slot.operator.symbol === ';';
    const min = this.#exact && dropsEquals ? 1 : 0;
    const assigned = this.#text('=', this.#value(slot, next, { stops, min }));
    if (this.#exact && !dropsEquals) return assigned;
    return this.#add([assigned, this.#add([next], { owner: slot })]);
  }

  #value(slot: Slot, next: State, details: Partial<State>): State {
    const max = slot.maxLength ?? Infinity;
    return this.#add([next], { owner: slot, stops: this.#stops(slot), max, ...details });
  }

  #stops(slot: Slot): number {
    return (this.#exact ? exactStops : lenientStops)(slot) | (this.#fences.get(slot) ?? 0);
  }

  /** A separator ends each member of a map, except a dot, which is never escaped. */
  #memberStops({ operator, explode }: Slot): number {
    return explode && operator.symbol !== '.' ? marksIn(operator.separator) : 0;
  }
}
