import { isSlot, type Part } from '../parse.ts';
import { normalize } from '../percent-encoding.ts';
import type { Matcher } from '../types.ts';
import { generalMatcher } from './general.ts';
import { nameOf } from './parameters.ts';
import { fenceRepeats } from './repeats.ts';
import { scanningMatcher } from './scan.ts';

/** The quickest matcher that can read this template leniently. */
export function createMatcher(parts: readonly Part[]): Matcher {
  if (!parts.some(isSlot)) {
    const identity = identityOf(parts.join(''));
    return (uri) => (identityOf(uri) === identity ? {} : null);
  }

  // A template that cannot be matched is refused now, though few ever need the general matcher.
  fenceRepeats(parts);
  let general: Matcher | undefined;
  return scanningMatcher(parts, (uri) => {
    general ??= generalMatcher(parts, false);
    return general(uri);
  });
}

/** One text for all the spellings of a URI that `match` takes as the same. */
export function identityOf(uri: string): string {
  return normalize(uri).replace(/^([^?#]*\?)([^#]*)/, (_, path: string, query: string) => {
    const parameters = query.split('&').map((text) => ({ name: nameOf(text), text }));
    parameters.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
    return path + parameters.map(({ text }) => text).join('&');
  });
}
