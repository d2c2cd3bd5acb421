import { stemmer } from 'stemmer';

/** Scripts in which spaces do not mark the ends of words, or in Korean not those of their endings. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}`;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const TOKEN = new RegExp(
  String.raw`[${UNSPACED}][${UNSPACED}\p{M}]*|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`,
  'gu',
);
const ASCII_TOKEN = /[A-Za-z\d]+/g;
/** Between `get` and `User`, and between `HTTP` and `Server`, but not in `URLs`. */
const HUMP = /(?<=[\p{Ll}\p{N}]\p{M}?)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

const STOP_WORDS = new Set(
  `a about am an and any are as at be been being but by can could did do does for from had has have
  how i if in into is it its me must my of on or our s should so such t than that the their them then
  there these they this those to was we were what when where which who why will with would you your
  的 了 是 在 和 吗 呢 我 如何 什么 怎么 怎样 哪些 为什么`.split(/\s+/),
);
/** Japanese particles and endings. */
const SHORT_HIRAGANA = /^\p{sc=Hiragana}{1,2}$/u;

/** The runs of letters and digits in a text. One may hold several words: see `wordsOf`. */
export function tokensOf(text: string): string[] {
  // The plain pattern is several times as quick.
  return text.match(/[^\0-\x7f]/.test(text) ? TOKEN : ASCII_TOKEN) ?? [];
}

export function isUnspaced(token: string): boolean {
  return IS_UNSPACED.test(token);
}

/** The words of a token, folded: `getUser` has two, and so has `数据备份`. */
export function wordsOf(token: string): string[] {
  if (!isUnspaced(token)) return token.split(HUMP).map(fold);
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(fold(token));
  return Array.from(segments, ({ segment }) => segment);
}

/** In lower case and without accents. */
export function fold(text: string): string {
  return text
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();
}

/** Whether a folded word is too common to say what a text is about. */
export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word) || SHORT_HIRAGANA.test(word);
}

export function stemOf(word: string): string {
  return stemmer(word);
}

/** How every form of a word starts. A stem may end otherwise: that of `study` is `studi`. */
export function rootOf(word: string): string {
  const stem = stemOf(word);
  const root = stem.replace(/(?<=..)i$|(?<=...)e$|(?<=...b)l$/, '');
  return word.startsWith(root) ? root : root.slice(0, -1);
}
