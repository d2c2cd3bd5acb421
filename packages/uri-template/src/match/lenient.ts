import { prefixOf } from '../expand.ts';
import { type Slot, type Syntax, slotsOf } from '../parse.ts';
import { normalizeEscapes, schemeLength } from '../percent-encoding.ts';
import type { Param, Params } from '../types.ts';
import { Automaton } from './automaton.ts';
import type { Capture, Reading } from './best-reading.ts';
import { type Fences, fenceRepeats } from './bounds.ts';
import { markSections, toCharacters } from './characters.ts';
import { type Field, groupParameters, isGroup, nameOf } from './parameters.ts';
import { entriesOf, type Interpreter, settle } from './settle.ts';

const interpreter: Interpreter<Param> = {
  exact: false,

  read(slot, capture) {
    const { operator, explode } = slot;
    if (capture.keys.some((key) => key !== undefined)) {
      const entries = entriesOf(slot, capture);
      return typeof entries === 'number' ? 0 : Object.fromEntries(entries);
    }
    const text = capture.values[0] as string;
    if (!explode) return decodeURIComponent(text);
    return (operator.named ? capture.values : text.split(operator.separator)).map(
      decodeURIComponent,
    );
  },

  explains(value, slot, capture) {
    const own = interpreter.read(slot, capture);
    if (typeof own !== 'string') return JSON.stringify(own) === JSON.stringify(value);
    const text = typeof value === 'string' || Array.isArray(value) ? `${value}` : undefined;
    return text !== undefined && own === prefixOf(text, slot.maxLength ?? Infinity);
  },
};

/** Matches any template against a URI as people write them. */
export class LenientMatcher {
  readonly #syntax: Syntax;
  readonly #fences: Fences;
  #compiled: Compiled | undefined;

  constructor(syntax: Syntax) {
    this.#syntax = syntax;
    this.#fences = fenceRepeats(syntax);
  }

  match(uri: string): Params | null {
    this.#compiled ??= compile(this.#syntax, this.#fences);
    const { slots, scheme, declared, attempts } = this.#compiled;

    const characters = toCharacters(uri);
    markSections(characters);
    lowerCase(characters.codes, scheme);

    for (const { automaton, fields } of attempts) {
      const settled = settle(automaton, slots, characters, interpreter);
      if (settled && isComplete(settled.reading, fields, declared)) return settled.params;
    }
    return null;
  }
}

interface Compiled {
  readonly slots: readonly Slot[];
  /** The length of the template's scheme, whose case does not matter. */
  readonly scheme: number;
  /** The names of its query parameters, which no collector may take. */
  readonly declared: ReadonlySet<string>;
  readonly attempts: readonly { readonly automaton: Automaton; readonly fields: Field[] }[];
}

function compile(syntax: Syntax, fences: Fences): Compiled {
  const [head] = syntax.parts;
  const scheme = typeof head === 'string' ? schemeLength(normalizeEscapes(head)) : 0;
  const slots = slotsOf(syntax.parts);
  const pieces = groupParameters(syntax.parts);
  const groups = pieces.filter(isGroup);
  const fields = groups.flatMap((group) => group.fields);
  const names = [
    ...slots.filter(({ operator }) => operator.query).map(({ name }) => name),
    ...fields.map(([text]) => nameOf(text as string)),
  ];

  const attempts = [{ automaton: new Automaton(syntax, pieces, fences, false), fields }];
  // Parameters that share a name, as in `?t={a}&t={b}`, can only be told apart by their order.
  if (groups.length > 0) {
    attempts.push({ automaton: new Automaton(syntax, syntax.parts, fences, false), fields: [] });
  }
  for (const { automaton } of attempts) lowerCase(automaton.start.literal?.codes ?? [], scheme);
  return { slots, scheme, declared: new Set(names.map(normalizeEscapes)), attempts };
}

/** Whether every field is there, and no parameter is there twice or under the wrong variable. */
function isComplete(reading: Reading, fields: Field[], declared: ReadonlySet<string>): boolean {
  const isSound = ([owner, { keys, values }]: [Slot | Field, Capture]): boolean =>
    (values.length === 1 || (!Array.isArray(owner) && owner.explode)) &&
    keys.every((key) => key === undefined || !declared.has(normalizeEscapes(key)));
  return fields.every((field) => reading.has(field)) && [...reading].every(isSound);
}

function lowerCase(codes: number[], length: number): void {
  for (const [index, code] of codes.slice(0, length).entries()) {
    if (code >= 0x41 && code <= 0x5a) codes[index] = code + 0x20;
  }
}
