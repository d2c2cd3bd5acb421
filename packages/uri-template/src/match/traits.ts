import type { Slot } from '../parse.ts';
import { decodeCharacter, encodeComponent } from '../percent-encoding.ts';

/** The characters that can end a value. Each is a trait of its own, when it is not escaped. */
const MARKS = "./?#&;=,:@!$'()*+[]";
const ANY_MARK = (1 << 19) - 1;
/** An `&` that separates query parameters, rather than one in a path. */
const QUERY_AMPERSAND = 1 << 19;
/** An escape that `expand` only ever passes through: in lower case, needless, or not UTF-8. */
const UNUSUAL_ESCAPE = 1 << 20;
/** Written plainly, though a URI may only hold it escaped: a space, an `é`. */
const UNESCAPED = 1 << 21;
const NOT_TEXT = 1 << 22;

/** The traits of all the marks in `text`. */
export function marksIn(text: string): number {
  let marks = 0;
  for (const character of text) marks |= 1 << MARKS.indexOf(character);
  return marks & ANY_MARK;
}

/** The traits of each character. Unless `exact`, they depend on the section that it stands in. */
export function traitsOf(characters: readonly string[], exact: boolean): number[] {
  const known = new Map<string, number>();
  let section = '';
  return characters.map((character) => {
    if (!exact) {
      if (character === '#' || (character === '?' && !section)) section = character;
      else if (character === '?' || (character === '/' && section === '?')) return 0;
      else if (character === '&' && section === '?') return marksIn('&') | QUERY_AMPERSAND;
    }
    let traits = known.get(character);
    if (traits === undefined) {
      const text = decodeCharacter(character);
      const oddity = character.length > 2 ? UNUSUAL_ESCAPE : UNESCAPED;
      traits = text
        ? marksIn(character) || (encodeComponent(text) === character ? 0 : oddity)
        : NOT_TEXT | oddity;
      known.set(character, traits);
    }
    return traits;
  });
}

/** The traits of the characters that a value cannot hold. */
export function stopsOf(slot: Slot, exact: boolean): number {
  const { reserved, explode, named, separator } = slot;
  if (exact) {
    if (reserved) return UNESCAPED;
    const inList = explode ? (named ? '' : separator) : slot.maxLength < Infinity ? '' : ',';
    return UNESCAPED | UNUSUAL_ESCAPE | (ANY_MARK ^ marksIn(`.${inList}`));
  }
  const stops = NOT_TEXT | marksIn('?#');
  if (reserved) return stops;
  return stops | QUERY_AMPERSAND | marksIn(canSpan(slot) ? '' : named ? `/${separator}` : '/');
}

/** Whether a value can run across a `/` of the path. */
export function canSpan({ reserved, explode, operator }: Slot): boolean {
  return reserved || (explode && operator === '/');
}
