import { isSlot, type Part, type Slot } from '../parse.ts';
import { isPlain, tryDecode } from '../percent-encoding.ts';
import type { Matcher, Params } from '../types.ts';
import { groupByName } from '../variables.ts';
import { sortQuery } from './parameters.ts';
import { canSpan } from './traits.ts';

// The shapes of template, less the variables' names, that leave one way to split a URI: a variable
// a segment, at most one for a list or the rest of the path, and a query of whole parameters.
const SEGMENTS = '[^{?#]*({}[^{?#/]*/[^{?#]*)*';
const REST = '({\\+}[^{?#]*|{\\*}|({}[^{?#/]*)?({/\\*?})?)';
const FIELD = '\\w+=(\\w*|{})';
const QUERY = `{\\?[*,]*}|\\?${FIELD}(&${FIELD})*({&[*,]*})?`;
const SCANNABLE = new RegExp(`^${SEGMENTS}${REST}(${QUERY})?$`);
const NAME = /[\w%][\w%.]*(?=[^{]*})/g;

/** Whether the template of these slots leaves only one way to split a URI, as most do. */
export function isScannable(slots: readonly Slot[]): boolean {
  const isOrdinary = groupByName(slots).every((uses) => !uses[1] && !uses[0].inherited);
  return isOrdinary && SCANNABLE.test((slots[0] as Slot).source.replace(NAME, ''));
}

/**
 * Reads URIs with one regular expression if the template allows it. A URI that is spelt otherwise
 * than the template is left to `general`.
 */
export function scanningMatcher(parts: readonly Part[], general: Matcher): Matcher {
  const slots = parts.filter(isSlot);
  if (!isScannable(slots)) return general;

  const pattern = new RegExp(`^${parts.map(patternOf).join('')}$`);
  const hasOneSpelling = parts.every((part) => isSlot(part) || part[0] === '?' || isPlain(part));

  return (uri) => {
    const found = pattern.exec(uri) ?? (uri.includes('&') && pattern.exec(reorder(uri, slots)));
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

/** Puts the parameters of a `{?a,b}` into the template's order. */
function reorder(uri: string, slots: readonly Slot[]): string {
  const placeOf = (parameter: string): number =>
    slots.findIndex(({ name, lead }) => lead === '?' && parameter.startsWith(`${name}=`));
  return sortQuery(uri, placeOf);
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
