import { type Slot, type Syntax, slotsOf } from '../parse.ts';
import { normalize, tryDecode } from '../percent-encoding.ts';
import type { Params } from '../types.ts';
import { lenientStops } from './bounds.ts';
import { ASCII_TRAITS, marksIn, NOT_TEXT } from './characters.ts';
import type { Matcher } from './matcher.ts';
import { collectorOf, type Group, groupParameters, isGroup } from './parameters.ts';

/** A variable of the path, and the literal text after it. */
interface Step {
  readonly name: string;
  readonly stops: number;
  readonly min: number;
  /** `{/a}` or `{/a*}`: it may be absent, and its text starts with a slash. */
  readonly optional: boolean;
  readonly explode: boolean;
  suffix: string;
  /** How much of `suffix` comes before the first character that stops the variable. */
  overlap: number;
}

interface Parameter {
  readonly key: string;
  readonly slot: Slot;
  readonly required: boolean;
}

const QUERY_STOPS = marksIn('&#');
const SLASH = 0x2f;
const EQUALS = 0x3d;
const QUESTION_MARK = 0x3f;
const AMPERSAND = 0x26;

/** A scanner, if the template leaves only one way to split a URI. Most templates do. */
export function createScanner({ parts }: Syntax, general: Matcher): Matcher | undefined {
  const slots = slotsOf(parts);
  const hasRepeats = new Set(slots.map(({ name }) => name)).size < slots.length;
  if (hasRepeats || slots.some(({ maxLength, inherited }) => maxLength || inherited)) return;

  const pieces = groupParameters(parts);
  const last = pieces.at(-1);
  const query = last && isGroup(last) ? parametersOf(pieces.pop() as Group) : [];
  if (!query) return;

  let head = '';
  const steps: Step[] = [];
  for (const piece of pieces) {
    const previous = steps.at(-1);
    if (isGroup(piece) || previous?.optional) return;
    if (typeof piece === 'string') {
      if (/[?#]/.test(piece)) return;
      if (previous) previous.suffix += piece;
      else head += piece;
      continue;
    }
    const slot = piece.slots[0] as Slot;
    const { symbol } = piece.operator;
    const optional = symbol === '/';
    if (piece.slots.length > 1 || !(optional || (!piece.operator.lead && !slot.explode))) return;
    // Only a slash can tell where one variable ends and the next begins.
    if (previous && !(previous.stops & marksIn(optional ? '/' : previous.suffix) & marksIn('/')))
      return;
    const stops = lenientStops(slot) & ~NOT_TEXT;
    const { name, explode } = slot;
    steps.push({
      name,
      stops,
      min: symbol === '+' ? 0 : 1,
      optional,
      explode,
      suffix: '',
      overlap: 0,
    });
  }
  for (const step of steps) {
    const slash = step.stops & marksIn('/') ? step.suffix.indexOf('/') : -1;
    step.overlap = slash < 0 ? step.suffix.length : slash;
  }

  const spelling = [
    head,
    ...steps.map(({ suffix }) => suffix),
    ...query.map(({ key }) => key),
  ].join();
  return new Scanner(head, steps, query, general, isPlain(spelling) && !collectorOf(parts));
}

function parametersOf({ lead, expressions, fields }: Group): Parameter[] | undefined {
  const parameters: Parameter[] = [];
  for (const [text, expression, ...rest] of fields) {
    const key = /^([^=]+)=$/.exec(text as string)?.[1];
    const [slot, ...others] = typeof expression === 'object' ? expression.slots : [];
    if (!key || !slot || slot.operator.symbol || slot.explode || others[0] || rest[0]) return;
    parameters.push({ key, slot, required: true });
  }
  for (const [index, { operator, slots }] of expressions.entries()) {
    if (operator.lead !== (fields.length > 0 ? '&' : index === 0 && '?')) return;
    parameters.push(...slots.map((slot) => ({ key: slot.name, slot, required: false })));
  }
  const keys = new Set(parameters.map(({ key }) => normalize(key)));
  return lead === '?' && keys.size === parameters.length ? parameters : undefined;
}

/** Whether `text` has no other spelling that a scanner would read differently. */
function isPlain(text: string): boolean {
  return !/[%\ud800-\udfff]|^[a-z\d+.-]*[A-Z]/.test(text);
}

/** Reads a URI in one pass, and leaves those that are spelt unusually to the general matcher. */
class Scanner implements Matcher {
  readonly #head: string;
  readonly #steps: readonly Step[];
  readonly #query: readonly Parameter[];
  readonly #general: Matcher;
  /** Whether failing to scan a plain URI proves that it does not match. */
  readonly #decisive: boolean;

  constructor(
    head: string,
    steps: Step[],
    query: Parameter[],
    general: Matcher,
    decisive: boolean,
  ) {
    this.#head = head;
    this.#steps = steps;
    this.#query = query;
    this.#general = general;
    this.#decisive = decisive;
  }

  match(uri: string): Params | null {
    return this.#scan(uri) ?? (this.#decisive && isPlain(uri) ? null : this.#general.match(uri));
  }

  #scan(uri: string): Params | undefined {
    if (!uri.startsWith(this.#head)) return;
    const params: Params = {};
    let at = this.#head.length;
    for (const step of this.#steps) {
      if (step.optional) {
        if (uri.charCodeAt(at) !== SLASH) break;
        at++;
      }
      const end = endOfValue(uri, at, step.stops) - step.overlap;
      if (end - at < (step.optional ? 0 : step.min) || !uri.startsWith(step.suffix, end)) return;
      const text = uri.slice(at, end);
      const value = decode(text);
      if (value === undefined) return;
      params[step.name] = step.explode ? text.split('/').map(decodeURIComponent) : value;
      at = end + step.suffix.length;
    }
    if (this.#query.length === 0) return at === uri.length ? params : undefined;
    return this.#scanQuery(uri, at, params);
  }

  #scanQuery(uri: string, start: number, params: Params): Params | undefined {
    let at =
      start === uri.length - 1 && uri.charCodeAt(start) === QUESTION_MARK ? start + 1 : start;
    while (at < uri.length) {
      if (uri.charCodeAt(at) !== (at === start ? QUESTION_MARK : AMPERSAND)) return;
      const from = at + 1;
      at = endOfValue(uri, from, QUERY_STOPS);
      const parameter = this.#query.find(({ key, required }) => {
        const end = from + key.length;
        return (
          (uri.charCodeAt(end) === EQUALS || (end === at && !required)) && uri.startsWith(key, from)
        );
      });
      if (!parameter) return;

      const { name, explode } = parameter.slot;
      const value = decode(uri.slice(from + parameter.key.length + 1, at));
      const earlier = params[name] as string[] | undefined;
      if (value === undefined || (earlier !== undefined && !explode)) return;
      if (earlier) earlier.push(value);
      else params[name] = explode ? [value] : value;
    }
    for (const { slot, required } of this.#query) {
      if (required && params[slot.name] === undefined) return;
    }
    return params;
  }
}

function endOfValue(uri: string, start: number, stops: number): number {
  let at = start;
  for (; at < uri.length; at++) {
    const code = uri.charCodeAt(at);
    if (code < 0x40 && (ASCII_TRAITS[code] as number) & stops) break;
  }
  return at;
}

function decode(text: string): string | undefined {
  if (/\p{Cs}/u.test(text)) return undefined;
  return text.includes('%') ? tryDecode(text) : text;
}
