import type { Passage } from './passages.ts';
import { OTHER, type Terms } from './terms.ts';

/** How often each term stands in a resource. */
export type Counts = readonly number[];

// BM25's usual constants: how soon repeats stop counting, and how much length is made up for.
const K1 = 2;
const B = 0.75;
/** The words in a usual passage, without stop words. */
const USUAL_LENGTH = 100;
/** A stub or a caption gains no more for being shorter than this. */
const LEAST_LENGTH = 60;
/** What a word counts for, beside one in the text. */
const IN_HEADING = 3;
const IN_PATH_OR_OUTER_HEADING = 1;
/** What two terms count for that follow each other, in the text as in the query. */
const PAIR = 0.5;

const saturate = (count: number, norm = 1) => (count * (K1 + 1)) / (count + K1 * norm);
/** A resource that has a term very often counts as several, so that one long manual has rare words too. */
const asDocuments = (count: number) => Math.ceil(count / 20);
const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);

/** Scores by BM25. All that it knows of how rare a term is comes from the resources that it is given. */
export class Bm25 {
  readonly #terms: Terms;
  readonly #weights: readonly number[];

  constructor(terms: Terms, resources: readonly Counts[]) {
    this.#terms = terms;
    const all = sum(resources.map((counts) => asDocuments(Math.max(...counts))));
    this.#weights = terms.words.map((_, term) => {
      const having = sum(resources.map((counts) => asDocuments(counts[term] ?? 0)));
      return Math.log(1 + (all - having + 0.5) / (having + 0.5));
    });
  }

  /** A first score, by which to choose the resources that are worth reading. */
  ofResource(counts: Counts): number {
    return sum(this.#weights.map((weight, term) => weight * saturate(counts[term] ?? 0)));
  }

  /** Zero for a passage that has no term in its text or its own heading. */
  ofPassage({ lines, headings }: Passage, path: string): number {
    const body = this.#terms.in(lines.join('\n'));
    const heading = this.#terms.in(headings.at(-1) ?? '');
    if (body.every(isOther) && heading.every(isOther)) return 0;
    const outer = this.#terms.in([path, ...headings.slice(0, -1)].join('\n'));

    const counts = this.#weights.map(() => 0);
    const pairs = this.#weights.map(() => 0);
    const add = (words: readonly number[], worth: number) => {
      for (const [at, term] of words.entries()) {
        if (term === OTHER) continue;
        counts[term] = (counts[term] ?? 0) + worth;
        if (words[at + 1] === term + 1) pairs[term] = (pairs[term] ?? 0) + worth;
      }
    };
    add(body, 1 / (1 - B + (B * Math.max(body.length, LEAST_LENGTH)) / USUAL_LENGTH));
    add(heading, IN_HEADING);
    add(outer, IN_PATH_OR_OUTER_HEADING);

    const ofPair = (weight: number, term: number) =>
      PAIR * ((weight + (this.#weights[term + 1] ?? 0)) / 2) * saturate(pairs[term] ?? 0);
    return this.ofResource(counts) + sum(this.#weights.map(ofPair));
  }

  /** By the terms that a short text has, however often. */
  ofSnippet(text: string): number {
    return sum([...new Set(this.#terms.in(text))].map((term) => this.#weights[term] ?? 0));
  }
}

function isOther(term: number): boolean {
  return term === OTHER;
}
