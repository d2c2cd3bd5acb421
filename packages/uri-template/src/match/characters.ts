import { decodeEscape, ESCAPE } from '../percent-encoding.ts';

/** The characters that can end a value. Each has a trait of its own, when it is not escaped. */
const MARKS = "./?#&;=,:@!$'()*+[]";

export const ANY_MARK = (1 << 19) - 1;
/** An `&` that separates query parameters, rather than one in a path. */
export const QUERY_AMPERSAND = 1 << 19;
export const ESCAPED = 1 << 20;
/** An escape that `expand` only ever passes through: in lower case, or needless. */
export const UNUSUAL_ESCAPE = 1 << 21;
/** Written plainly, though a URI may only hold it escaped: a space, an `é`. */
export const UNESCAPED = 1 << 22;
/** A stray `%`, half a surrogate pair, or an escaped byte that is not UTF-8. */
export const NOT_TEXT = 1 << 23;

/** A URI cut into characters, where an escaped character is one as well. */
export interface Characters {
  readonly text: string;
  /** Code points. What is not text gets a negative number. */
  readonly codes: number[];
  readonly traits: number[];
  /** Where each character starts in `text`, and then where the text ends. */
  readonly offsets: number[];
}

const NEXT_ESCAPE = new RegExp(ESCAPE, 'iy');
const UNRESERVED = /[\w.~-]/;

export const ASCII_TRAITS = Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (character === '%') return UNESCAPED | NOT_TEXT;
  return marksIn(character) || (UNRESERVED.test(character) ? 0 : UNESCAPED);
});

/** The traits of all the marks in `text`. */
export function marksIn(text: string): number {
  let marks = 0;
  for (const character of text) {
    const index = MARKS.indexOf(character);
    if (index >= 0) marks |= 1 << index;
  }
  return marks;
}

export function toCharacters(text: string): Characters {
  const characters: Characters = { text, codes: [], traits: [], offsets: [0] };
  for (let at = 0; at < text.length; ) {
    let code = text.codePointAt(at) as number;
    let traits = ASCII_TRAITS[code] ?? (code >> 11 === 0x1b ? UNESCAPED | NOT_TEXT : UNESCAPED);
    let width = code > 0xffff ? 2 : 1;
    if (text[at] === '%') {
      NEXT_ESCAPE.lastIndex = at;
      const escaped = NEXT_ESCAPE.exec(text)?.[0];
      code = -1;
      if (escaped) {
        const character = decodeEscape(escaped);
        const isUsual = character && !UNRESERVED.test(character) && !/[a-f]/.test(escaped);
        code = character?.codePointAt(0) ?? -Number.parseInt(escaped.slice(1), 16);
        traits = ESCAPED | (isUsual ? 0 : UNUSUAL_ESCAPE) | (character ? 0 : NOT_TEXT);
        width = escaped.length;
      }
    }
    at += width;
    characters.codes.push(code);
    characters.traits.push(traits);
    characters.offsets.push(at);
  }
  return characters;
}

/** Gives marks the meaning that they have where they stand: in a query, `/` and `?` are data. */
export function markSections({ traits }: Characters): void {
  const [slash, question, hash, ampersand] = [...'/?#&'].map(marksIn);
  let section: number | undefined;
  for (let at = 0; at < traits.length; at++) {
    const trait = traits[at];
    if (trait === hash || (trait === question && !section)) section = trait;
    else if (trait === question || (trait === slash && section === question)) traits[at] = 0;
    else if (trait === ampersand && section === question) {
      traits[at] = (trait as number) | QUERY_AMPERSAND;
    }
  }
}
