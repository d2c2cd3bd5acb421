import { unpack } from '@mcp-resources/protocol/wire';
import type { Contents } from './view.ts';

const CONTINUES = /^[\p{M}\uDC00-\uDFFF]/u;
/** No real character has more accents than this. */
const LONGEST_CHARACTER = 32;

export function textOf(contents: Contents | undefined): string {
  return contents && 'text' in contents ? contents.text : '';
}

/** The nearest place, at or before `index`, that is not inside a character. */
export function characterStart(text: string, index: number): number {
  for (let start = index; start > 0 && start > index - LONGEST_CHARACTER; start--) {
    if (!CONTINUES.test(text.slice(start, start + 2))) return start;
  }
  return index > 0 && /[\uDC00-\uDFFF]/.test(text.charAt(index)) ? index - 1 : index;
}

/** At most `length` characters, of which the last says if some are missing. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, characterStart(text, length - 1))}…`;
}

/** From here on a character, as in Chinese, is a token or more, and counts as three. */
const FIRST_COSTLY = 0x800;

/** How many of a text's characters fit in a budget. */
export function fitting(text: string, budget: number): number {
  let length = 0;
  for (let left = budget; length < text.length; length++) {
    left -= text.charCodeAt(length) < FIRST_COSTLY ? 1 : 3;
    if (left < 0) break;
  }
  return length;
}

/** What a text takes of a budget. */
export function costOf(text: string): number {
  let cost = text.length;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) >= FIRST_COSTLY) cost += 2;
  return cost;
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The place after so many line ends, or the end of the text. */
export function afterLines(text: string, count: number): number {
  let at = 0;
  for (let left = count; left > 0 && at < text.length; left--) {
    at = text.indexOf('\n', at) + 1 || text.length;
  }
  return at;
}

/** A short stand-in for a text in a cursor (FNV-1a). It catches mistakes, and is no secret. */
export function fingerprint(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash >>> 0;
}

/** The last block of a result that is cut. */
export function notice(shown: string, tool: string, next: object): string {
  return `${shown} For more, call ${tool} with ${JSON.stringify(next)}`;
}

/** The fields that a cursor was packed from, or none for other text. */
export function fieldsOf(cursor: string): unknown[] {
  const fields = unpack(cursor);
  return Array.isArray(fields) ? fields : [];
}
