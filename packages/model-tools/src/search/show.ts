import { characterStart } from '../text.ts';
import type { Query } from './query.ts';
import type { PlacedHit } from './reading.ts';

export const LONGEST_TEXT = 200;
const BEFORE_MATCH = 60;

/** `<uri>:<line>: <text>`, on one line. */
export function showLine(uri: string, { line, text, place }: PlacedHit): string {
  return oneLine(
    `${uri}${line === undefined ? '' : `:${line}`}: ${place ? `[${place}] ` : ''}${text}`,
  );
}

/** A hit, with a long text trimmed around its match. A match that does not fit is shown from its start. */
export function showHit(uri: string, hit: PlacedHit, query: Query): string {
  const text = hit.text.replace(/\r$/, '');
  if (text.length <= LONGEST_TEXT) return showLine(uri, { ...hit, text });
  // A source may have cut the line short, and the match with it.
  const skipped = (hit.column ?? 1) - 1;
  const [first, last] = query.find(text.slice(skipped)) ?? [0, text.length];
  const before = Math.min(Math.max(LONGEST_TEXT - (last - first), 0), BEFORE_MATCH);
  return showLine(uri, { ...hit, text: trim(text, skipped + first - before, LONGEST_TEXT) });
}

/** So many characters from `from` on, or the last so many, with a mark at each cut. */
function trim(text: string, from: number, length: number): string {
  const start = characterStart(text, Math.max(Math.min(from, text.length - length), 0));
  const end = characterStart(text, start + length);
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}

export function oneLine(text: string): string {
  return text.replace(/[\r\n\u2028\u2029]/g, ' ').replaceAll('\0', '');
}
