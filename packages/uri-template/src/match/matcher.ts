import type { Syntax } from '../parse.ts';
import { normalize } from '../percent-encoding.ts';
import type { Params } from '../types.ts';
import { LenientMatcher } from './lenient.ts';
import { nameOf } from './parameters.ts';
import { createScanner } from './scanner.ts';

export interface Matcher {
  match(uri: string): Params | null;
}

/** The quickest matcher that can read this template. They all give the same answers. */
export function createMatcher(syntax: Syntax): Matcher {
  const { source } = syntax;
  if (source.includes('{')) {
    const general = new LenientMatcher(syntax);
    return createScanner(syntax, general) ?? general;
  }
  const identity = identityOf(source);
  return { match: (uri) => (uri === source || identityOf(uri) === identity ? {} : null) };
}

/** One text for all the spellings of a URI that `match` takes as the same. */
export function identityOf(uri: string): string {
  const text = normalize(uri);
  if (!text.includes('&')) return text;
  return text.replace(/^([^?#]*\?)([^#]*)/, (_, path: string, query: string) => {
    const parameters = query.split('&').map((parameter) => [nameOf(parameter), parameter] as const);
    parameters.sort(([a], [b]) => Number(a > b) - Number(a < b));
    return path + parameters.map(([, parameter]) => parameter).join('&');
  });
}
