import { createMatcher, lazily } from '../match/matcher.ts';
import { collectorOf } from '../match/parameters.ts';
import { fenceRepeats } from '../match/repeats.ts';
import { isScannable } from '../match/scan.ts';
import { canSpan } from '../match/traits.ts';
import { isSlot, type Part, type Slot } from '../parse.ts';
import { charactersOf, normalize, normalizeEscapes, tryDecode } from '../percent-encoding.ts';
import type { Matcher, Param, Params } from '../types.ts';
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
  /** The variable in each gap, if a plain URI that fits the outline needs no further check. */
  readonly gapNames?: readonly string[] | undefined;
}

// From the most specific to the least.
const LITERAL = '0';
const END = '1';
const WITHIN_SEGMENT = '2';
const SPANNING = '3';
const REST = '4';

export function templatePattern(parts: readonly Part[]): Pattern {
  const slots = parts.filter(isSlot);
  const scannable = isScannable(slots);
  // A template that cannot be matched is refused now, rather than when a URI first reaches it.
  if (!scannable) fenceRepeats(parts);

  // With no query or fragment, the tail is the last part, which is no query parameter either.
  const tail = parts.slice(parts.findIndex(endsPath)) as Slot[];
  const isClosed = tail.every((part) => part.operator === '?') && !collectorOf(parts);
  const isWholeGap = ({ lead, named, explode }: Slot) => lead !== '/' && (named || !explode);
  const isOutlined =
    scannable && parts.every((part) => (isSlot(part) ? isWholeGap(part) : !endsPath(part)));
  return {
    match: lazily(() => createMatcher(parts)),
    outline: outlineOf(parts),
    rank: parts.map(rankOf).join('') + END,
    names: isClosed ? tail.map(({ name }) => normalizeEscapes(name)) : undefined,
    gapNames: isOutlined ? slots.filter(({ named }) => !named).map(({ name }) => name) : undefined,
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

/** Takes the values from where the trie found them, which spares reading the URI a second time. */
export function readGaps(
  { gapNames }: Pattern,
  uri: string,
  bounds: readonly number[],
): Params | undefined {
  if (!gapNames) return undefined;
  const params: Params = {};
  for (let gap = 0; gap < gapNames.length; gap++) {
    const value = uri.slice(bounds[2 * gap], bounds[2 * gap + 1]);
    if (!value) return undefined;
    params[gapNames[gap] as string] = value;
  }
  return params;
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
