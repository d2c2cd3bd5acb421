import { type Content, contentOf, expandSlot } from '../expand.ts';
import { type Slot, type Syntax, slotsOf } from '../parse.ts';
import { decodeReserved } from '../percent-encoding.ts';
import type { ExactParam } from '../types.ts';
import { Automaton } from './automaton.ts';
import { fenceRepeats } from './bounds.ts';
import { toCharacters } from './characters.ts';
import { entriesOf, type Interpreter, settle } from './settle.ts';

const interpreter: Interpreter<ExactParam> = {
  exact: true,

  read(slot, capture) {
    const { operator, explode, maxLength } = slot;
    if (capture.keys[0] !== undefined) {
      const entries = entriesOf(slot, capture);
      return typeof entries === 'number' ? entries : asRecordIfFaithful(entries);
    }
    const decode = operator.reserved ? decodeReserved : decodeURIComponent;
    const text = capture.values[0] as string;
    if (explode) {
      return (operator.named ? capture.values : text.split(operator.separator)).map((member) =>
        decode(member),
      );
    }
    const isList = !operator.reserved && !maxLength && text.includes(',');
    return isList ? text.split(',').map((member) => decode(member)) : decode(text);
  },

  explains(value, slot, capture) {
    if (slot.maxLength && typeof value !== 'string') return false;
    const own = interpreter.read(slot, capture);
    return typeof own !== 'number' && written(slot, value) === written(slot, own);
  },
};

/** The inverse of `expand`. */
export class ExactMatcher {
  readonly #slots: readonly Slot[];
  readonly #automaton: Automaton;

  constructor(syntax: Syntax) {
    this.#slots = slotsOf(syntax.parts);
    this.#automaton = new Automaton(syntax, syntax.parts, fenceRepeats(syntax), true);
  }

  match(uri: string): Record<string, ExactParam> | null {
    return settle(this.#automaton, this.#slots, toCharacters(uri), interpreter)?.params ?? null;
  }
}

function written(slot: Slot, value: ExactParam): string {
  return expandSlot(slot, contentOf(slot, { [slot.name]: value }) as Content);
}

/** An object puts keys like `2` first and in numeric order, which only a `Map` avoids. */
function asRecordIfFaithful(entries: Map<string, string>): ExactParam {
  const record = Object.fromEntries(entries);
  const keys = Object.keys(record);
  return [...entries.keys()].every((key, index) => key === keys[index]) ? record : entries;
}
