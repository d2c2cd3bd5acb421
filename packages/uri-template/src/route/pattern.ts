import { toCharacters } from '../match/characters.ts';
import { createMatcher, type Matcher } from '../match/matcher.ts';
import { collectorOf, leadOf, splitAtDelimiters } from '../match/parameters.ts';
import { emptyParams } from '../match/settle.ts';
import { type Part, type Slot, type Syntax, slotsOf } from '../parse.ts';
import { normalize, normalizeEscapes, tryDecode } from '../percent-encoding.ts';
import type { Param } from '../types.ts';
import { ANYWHERE, type Outline, PATH, SEGMENT } from './trie.ts';

/** What the router needs to know of a template with variables, or of a prefix. */
export interface Pattern {
  readonly matcher: Matcher;
  readonly outline: Outline;
  /** Sorts before the ranks of all less specific patterns. */
  readonly specificity: string;
  /** The names of the query parameters that it takes, if it takes no others. */
  readonly names: readonly string[] | undefined;
}

// From the most specific to the least.
const LITERAL = '0';
const END = '1';
const WITHIN_SEGMENT = '2';
const SPANNING = '3';
const REST = '4';

export function templatePattern(syntax: Syntax): Pattern {
  const { parts } = syntax;
  const last = parts.at(-1) as Part;
  const endsInQuery = typeof last !== 'string' && last.operator.symbol === '?';
  const isClosed = endsInQuery && syntax.source.split(/[?#]/).length === 2 && !collectorOf(parts);
  return {
    matcher: createMatcher(syntax),
    outline: outlineOf(parts),
    specificity: parts.map(specificityOf).join('') + END,
    names: isClosed ? last.slots.map(({ name }) => normalizeEscapes(name)) : undefined,
  };
}

/** Matches whatever starts with the text before the template's first expression. */
export function prefixPattern({ parts }: Syntax): Pattern {
  const prefix = typeof parts[0] === 'string' ? parts[0] : '';
  const slots = slotsOf(parts);
  const slot = slots.length === 1 && typeof parts.at(-1) !== 'string' ? slots[0] : undefined;
  const normal = normalize(prefix);
  const length = toCharacters(prefix).codes.length;

  const match: Matcher['match'] = (uri) => {
    let end: number | undefined = prefix.length;
    if (!uri.startsWith(prefix)) {
      // No character is longer than the twelve of `%F0%9D%84%9E`.
      end = toCharacters(uri.slice(0, length * 12)).offsets[length];
      if (end === undefined || normalize(uri.slice(0, end)) !== normal) return null;
    }
    const params = emptyParams<Param>(slots);
    const rest = uri.slice(end);
    if (slot) params[slot.name] = (rest.includes('%') && tryDecode(rest)) || rest;
    return params;
  };
  const outline = outlineOf(prefix ? [prefix] : []);
  return {
    matcher: { match },
    outline: /[?#]/.test(prefix) ? outline : [...outline, PATH],
    specificity: specificityOf(prefix) + REST,
    names: undefined,
  };
}

function specificityOf(part: Part): string {
  if (typeof part === 'string') return LITERAL.repeat(toCharacters(part).codes.length);
  return part.slots.map((slot) => (canSpan(slot) ? SPANNING : WITHIN_SEGMENT)).join('');
}

function canSpan({ operator, explode }: Slot): boolean {
  return operator.reserved || (explode && operator.symbol === '/');
}

function outlineOf(parts: readonly Part[]): Outline {
  const outline: Outline = [];
  const addGap = (gap: typeof SEGMENT | typeof PATH): void => {
    const last = outline.at(-1);
    if (last === SEGMENT || last === PATH)
      outline[outline.length - 1] = Math.max(last, gap) as typeof gap;
    else outline.push(gap);
  };

  const pieces = splitAtDelimiters(parts);
  let inPath = true;
  for (const [index, piece] of pieces.entries()) {
    const lead = leadOf(piece);
    if (inPath && (lead === '?' || lead === '#')) {
      inPath = false;
      // Where this expression is left out, what comes after it is still part of the path.
      const continues = pieces.slice(index).some((later) => !/[?#]/.test(leadOf(later)));
      if (typeof piece !== 'string' && continues) addGap(PATH);
    }
    if (typeof piece !== 'string') {
      if (inPath) addGap(piece.operator.reserved || lead === '/' ? PATH : SEGMENT);
    } else if (inPath) {
      outline.push(index === 0 ? normalize(piece) : normalizeEscapes(piece));
    } else {
      const text = normalizeEscapes(piece.replace(/^[?&]/, ''));
      if (text) outline.push(ANYWHERE, text);
    }
  }
  return outline;
}
