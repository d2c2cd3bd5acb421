import { createMatcher } from '../match/matcher.ts';
import { collectorOf } from '../match/parameters.ts';
import { canSpan } from '../match/traits.ts';
import { isSlot, type Part, type Slot } from '../parse.ts';
import { charactersOf, normalize, normalizeEscapes, tryDecode } from '../percent-encoding.ts';
import type { Matcher, Param } from '../types.ts';
import { emptyParams } from '../variables.ts';
import { ANYWHERE, PATH, SEGMENT } from './trie.ts';

/** What the router needs to know of a template with variables, or of a prefix. */
export interface Pattern {
  readonly match: Matcher;
  readonly outline: string;
  /** Sorts before the ranks of all less specific patterns. */
  readonly rank: string;
  /** The names of the query parameters that it takes, if it takes no others. */
  readonly names?: readonly string[] | undefined;
}

// From the most specific to the least.
const LITERAL = '0';
const END = '1';
const WITHIN_SEGMENT = '2';
const SPANNING = '3';
const REST = '4';

export function templatePattern(parts: readonly Part[]): Pattern {
  const tail = parts.slice(parts.findIndex(endsPath)) as Slot[];
  const isClosed = tail.every((part) => part.operator === '?') && !collectorOf(parts);
  return {
    match: createMatcher(parts),
    outline: outlineOf(parts),
    rank: parts.map(rankOf).join('') + END,
    names: isClosed ? tail.map(({ name }) => normalizeEscapes(name)) : undefined,
  };
}

/** Matches whatever starts with the text before the template's first expression. */
export function prefixPattern(parts: readonly Part[]): Pattern {
  const slots = parts.filter(isSlot);
  const literals = slots[0] ? parts.slice(0, parts.indexOf(slots[0])) : parts;
  const slot = literals.length === parts.length - 1 && slots[0];
  const prefix = literals.join('');
  const rank = rankOf(prefix);

  const match: Matcher = (uri) => {
    const head = uri.startsWith(prefix) ? prefix : charactersOf(uri).slice(0, rank.length).join('');
    if (head !== prefix && normalize(head) !== normalize(prefix)) return null;
    const params = emptyParams<Param>(slots);
    const rest = uri.slice(head.length);
    if (slot) params[slot.name] = tryDecode(rest) ?? rest;
    return params;
  };
  return {
    match,
    outline: outlineOf(literals) + (literals.some(endsPath) ? '' : PATH),
    rank: rank + REST,
  };
}

function rankOf(part: Part): string {
  if (isSlot(part)) return canSpan(part) ? SPANNING : WITHIN_SEGMENT;
  return LITERAL.repeat(charactersOf(part).length);
}

function endsPath(part: Part): boolean {
  return /[?#]/.test(isSlot(part) ? part.lead : part);
}

function outlineOf(parts: readonly Part[]): string {
  const pathEnd = parts.findIndex(endsPath);
  const steps = parts.map((part, index) => {
    if (pathEnd < 0 || index < pathEnd) {
      if (isSlot(part)) return part.reserved || part.operator === '/' ? PATH : SEGMENT;
      return (index ? normalizeEscapes : normalize)(part);
    }
    if (!isSlot(part)) return ANYWHERE + normalizeEscapes(part.replace(/^[?&]/, ''));
    // Where this expression is left out, what comes after it is still part of the path.
    return index === pathEnd && !parts.slice(index).every(endsPath) ? PATH : '';
  });
  return steps.join('');
}
