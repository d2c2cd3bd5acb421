import { isSlot, type Part, type Slot } from '../parse.ts';
import { isPlain, tryDecode } from '../percent-encoding.ts';
import type { Matcher, Params } from '../types.ts';
import { groupByName } from '../variables.ts';
import { canSpan } from './traits.ts';

// The shapes of template, less the variables' names, that leave one way to split a URI: a variable
// a segment, at most one for the rest of the path, and a query of whole parameters.
const SEGMENTS = '[^{?#]*({}[^{?#/]*/[^{?#]*)*';
const REST = '({\\+}[^{?#]*|({}[^{?#/]*)?({/\\*?})?)';
const FIELD = '\\w+=(\\w*|{})';
const QUERY = `{\\?[*,]*}|\\?${FIELD}(&${FIELD})*({&[*,]*})?`;
const SCANNABLE = new RegExp(`^${SEGMENTS}${REST}(${QUERY})?$`);
const NAME = /[\w%][\w%.]*(?=[^{]*})/g;

/**
 * Reads URIs with one regular expression if the template allows it, as most do. A URI that is spelt
 * otherwise than the template, or has its parameters in another order, is left to `general`.
 */
export function scanningMatcher(parts: readonly Part[], general: Matcher): Matcher {
  const slots = parts.filter(isSlot);
  const isOrdinary = groupByName(slots).every((uses) => !uses[1] && !uses[0].inherited);
  if (!isOrdinary || !SCANNABLE.test((slots[0] as Slot).source.replace(NAME, ''))) return general;

  const pattern = new RegExp(`^${parts.map(patternOf).join('')}$`);
  const hasOneSpelling = parts.every((part) => isSlot(part) || part[0] === '?' || isPlain(part));

  return (uri) => {
    const found = pattern.exec(uri);
    if (!found) return hasOneSpelling && isPlain(uri) ? null : general(uri);

    const params: Params = {};
    for (let index = 0; index < slots.length; index++) {
      const text = found[index + 1];
      if (text === undefined) continue;
      const value = tryDecode(text);
      if (value === undefined) return general(uri);
      const { name, explode, separator } = slots[index] as Slot;
      params[name] = explode ? text.split(separator).map(decodeURIComponent) : value;
    }
    return params;
  };
}

function patternOf(part: Part): string {
  if (!isSlot(part)) return escapeForRegExp(part);
  const { name, operator, named, inQuery } = part;
  const stops = named || inQuery ? '&' : canSpan(part) ? '?' : '?/';
  const value = `([^${stops}#\\ud800-\\udfff]${operator || inQuery ? '*' : '+'})`;
  if (!named) return operator === '/' ? `(?:/${value})?` : value;

  const assignment = `${escapeForRegExp(name)}=${value}`;
  if (inQuery) return `(?:&${assignment})?`;
  // Any parameter of `{?a,b}` may be the first, so each takes the separator after it instead.
  return `${part.first ? '(?:\\?|$)' : ''}(?:${assignment}(?:&(?!$)|$))?`;
}

function escapeForRegExp(text: string): string {
  return text.replace(/\W/g, '\\$&');
}
