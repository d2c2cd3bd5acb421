import { isSlot, type Part } from '../parse.ts';
import { normalize } from '../percent-encoding.ts';
import type { Matcher } from '../types.ts';
import { generalMatcher } from './general.ts';
import { nameOf, sortQuery } from './parameters.ts';
import { scanningMatcher } from './scan.ts';

/** The quickest matcher that can read this template leniently. */
export function createMatcher(parts: readonly Part[]): Matcher {
  if (!parts.some(isSlot)) {
    const identity = identityOf(parts.join(''));
    return (uri) => (identityOf(uri) === identity ? {} : null);
  }

  return scanningMatcher(
    parts,
    lazily(() => generalMatcher(parts, false)),
  );
}

/** Puts off making a matcher until it is needed, which for many is never. */
export function lazily(create: () => Matcher): Matcher {
  let match: Matcher | undefined;
  return (uri) => {
    match ??= create();
    return match(uri);
  };
}

/** One text for all the spellings of a URI that `match` takes as the same. */
export function identityOf(uri: string): string {
  return sortQuery(normalize(uri), nameOf);
}
