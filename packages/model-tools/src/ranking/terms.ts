import { fold, isStopWord, isUnspaced, rootOf, stemOf, tokensOf, wordsOf } from './words.ts';

/** Stands for a word that is none of the terms. */
export const OTHER = -1;

const MOST_TERMS = 32;
const LONGEST_QUERY = 1000;
/** A run of letters, as in a hex dump, may be as long as its file. */
const LONGEST_ENDING = 16;
const MOST_KNOWN_TOKENS = 50_000;
/** Latin, Greek and Cyrillic letters beyond ASCII. */
const ACCENTED: readonly [first: number, last: number][] = [
  [0xc0, 0x24f],
  [0x386, 0x4ff],
  [0x1e00, 0x1eff],
];
const ACCENTS = '\u0300-\u036f';
const LETTERS = `a-z0-9${ACCENTED.map(([first, last]) => String.fromCharCode(first, 45, last)).join('')}${ACCENTS}`;

/** The words of a query that count, each known by its number. Forms of one word are one term. */
export class Terms {
  /** For each term, its word, folded. */
  readonly words: string[] = [];
  /** The query's words in lower case, but with their accents. */
  readonly typed: readonly string[];
  readonly #byStem = new Map<string, number>();
  readonly #byToken = new Map<string, readonly number[]>();

  constructor(given: string) {
    const query = given.slice(0, LONGEST_QUERY);
    const words = tokensOf(query).flatMap((token) =>
      isUnspaced(token) ? wordsOf(token) : withWhole(token),
    );
    const telling = words.filter((word) => !isStopWord(word));
    for (const word of telling.length > 0 ? telling : words) {
      const stem = stemOf(word);
      if (stem === '' || this.#byStem.has(stem) || this.words.length === MOST_TERMS) continue;
      this.#byStem.set(stem, this.words.push(word) - 1);
    }
    const lower = tokensOf(query.toLowerCase());
    this.typed = this.words.map((word) => lower.find((token) => fold(token) === word) ?? word);
  }

  /**
   * A pattern for any case, which RE2 and `RegExp` read alike. It matches every form of each term, and
   * enough around it for `in` to tell the `cat` of `getCats` from that of `location`.
   */
  pattern(): string {
    const accented = accentedLetters();
    const anyAccent = (letter: string) =>
      accented.has(letter) ? `[${letter}${accented.get(letter)}][${ACCENTS}]*` : letter;
    const unspaced = this.words.filter(isUnspaced).sort((a, b) => b.length - a.length);
    const roots = this.words
      .filter((word) => !isUnspaced(word))
      .map((word) => Array.from(rootOf(word), anyAccent).join(''));
    const spaced =
      roots.length > 0 ? [`[a-z]?(?:${roots.join('|')})[${LETTERS}]{0,${LONGEST_ENDING}}`] : [];
    return [...spaced, ...unspaced.flatMap((word) => [word, word.normalize('NFD')])].join('|');
  }

  /** The words of a text in order, each as its term or as `OTHER`. Stop words are left out. */
  in(text: string): number[] {
    const terms: number[] = [];
    for (const token of tokensOf(text)) {
      for (const term of this.#byToken.get(token) ?? this.#learn(token)) terms.push(term);
    }
    return terms;
  }

  #learn(token: string): readonly number[] {
    const terms = isUnspaced(token)
      ? this.#inUnspaced(fold(token))
      : withWhole(token).flatMap(
          (word) => this.#byStem.get(stemOf(word)) ?? (isStopWord(word) ? [] : OTHER),
        );
    if (this.#byToken.size < MOST_KNOWN_TOKENS) this.#byToken.set(token, terms);
    return terms;
  }

  /** Only the query is segmented, since a segmenter may cut the same word in two ways in two places. */
  #inUnspaced(run: string): number[] {
    const terms: number[] = [];
    for (let at = 0; at < run.length; ) {
      const term = this.words.findIndex((word) => run.startsWith(word, at));
      if (term !== OTHER || at % 2 === 0) terms.push(term);
      at += this.words[term]?.length ?? 1;
    }
    return terms;
  }
}

/** `WebSocket` is `web` and `socket`, and also `websocket`. */
function withWhole(token: string): string[] {
  const words = wordsOf(token);
  return words.length > 1 ? [...words, fold(token)] : words;
}

/** For each plain letter, the small letters that fold to it. */
function accentedLetters(): Map<string, string> {
  const accented = new Map<string, string>();
  for (const [first, last] of ACCENTED) {
    for (let code = first; code <= last; code++) {
      const letter = String.fromCharCode(code);
      const plain = fold(letter);
      // A capital is matched by its small letter, which `İ` lacks.
      if (plain === letter || (letter !== letter.toLowerCase() && letter !== 'İ')) continue;
      accented.set(plain, (accented.get(plain) ?? '') + letter);
    }
  }
  return accented;
}
