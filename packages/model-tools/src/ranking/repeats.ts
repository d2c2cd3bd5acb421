import { fold, tokensOf } from './words.ts';

/** So many words in a row make a phrase. */
const PHRASE = 4;
/** A text is a repeat if this part of its phrases came before. Copies differ in markup and in their cuts. */
const REPEATED = 0.8;

/** The same order, but with each text that repeats those before it put after all that are new. */
export function repeatsLast<Item extends { readonly text: string }>(
  items: readonly Item[],
): Item[] {
  const seen = new Set<string>();
  const fresh: Item[] = [];
  const repeats: Item[] = [];
  for (const item of items) {
    const words = tokensOf(fold(item.text));
    const phrases = words.slice(PHRASE - 1).map((_, at) => words.slice(at, at + PHRASE).join(' '));
    const known = phrases.filter((phrase) => seen.has(phrase));
    const isRepeat = known.length > REPEATED * phrases.length;
    (isRepeat ? repeats : fresh).push(item);
    if (!isRepeat) for (const phrase of phrases) seen.add(phrase);
  }
  return [...fresh, ...repeats];
}
