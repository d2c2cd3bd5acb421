import { refusalOf } from '../../../base/errors.ts';
import { type Given, readAt } from '../nested-read.ts';
import type { Place } from '../ranges.ts';
import type { Mark } from '../sections.ts';
import { countLineEnds, textOf } from '../text.ts';
import { type Search, showHit } from './search.ts';

/** A long line is matched in slices that overlap, so that other requests get a turn between them. */
const SLICE = 16_000;
const OVERLAP = 1000;
const LONGEST_TURN_MS = 20;

/** Finds the matching lines of one resource in what a read gives the caller. It moves only forward. */
export class Rereading {
  readonly #uri: string;
  readonly #search: Search;
  /** The first section that has not been read. */
  #next: Required<Mark> | undefined = { index: 0, linesBefore: 0 };
  #lastShown = 0;
  #turnStart = Date.now();

  constructor(uri: string, search: Search) {
    this.#uri = uri;
    this.#search = search;
  }

  /** The hits in the sections that hold these lines, apart from those that were read before. */
  async *hits(first: number, last: number): AsyncGenerator<string> {
    while (this.#next && this.#next.linesBefore < last) {
      const from: Required<Mark> = this.#next;
      const isAhead = first > from.linesBefore + 1;
      const given = await this.#read(isAhead ? { line: first, from } : { index: from.index });
      const { section, contents = [], original } = given ?? {};
      const linesBefore = section ? (section.linesBefore ?? from.linesBefore) : 0;
      const text = contents.map(textOf).join('');
      const unchanged = original?.join('') ?? text;
      this.#next =
        section && !section.isLast
          ? { index: section.index + 1, linesBefore: linesBefore + countLineEnds(unchanged) }
          : undefined;
      yield* this.#hitsIn(text, linesBefore, unchanged);
    }
  }

  /** What may not be read has no hits. Only a server that is busy or closing ends the search. */
  async #read(place: Place): Promise<Given | undefined> {
    const { request, parts } = this.#search;
    try {
      return await readAt(this.#uri, place, request, parts);
    } catch (error) {
      const refusal = refusalOf(error);
      if (request.isAborted || (refusal && refusal !== 'bad-request')) throw error;
      return undefined;
    }
  }

  async *#hitsIn(text: string, linesBefore: number, original: string): AsyncGenerator<string> {
    const { query } = this.#search;
    const isChanged = text !== original;
    for (let start = 0, line = linesBefore + 1; start < text.length; line++) {
      const end = text.indexOf('\n', start) + 1 || text.length;
      const whole = text.slice(start, end).replace(/\r?\n$/, '');
      start = end;
      for (let at = 0; line > this.#lastShown && at <= whole.length; at += SLICE) {
        if (Date.now() - this.#turnStart > LONGEST_TURN_MS) await this.#pause();
        const slice = whole.slice(Math.max(at - OVERLAP, 0), at + SLICE + OVERLAP);
        const match = query.find(slice);
        // `REDACTED|secret-a` must not tell whether the source found `secret-a`, so a match counts
        // only if the source would have found it by itself.
        if (!match || (isChanged && !original.includes(slice.slice(...match)))) continue;
        this.#lastShown = line;
        yield showHit(this.#uri, line, slice, query);
      }
    }
  }

  async #pause(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    this.#search.request.signal.throwIfAborted();
    this.#turnStart = Date.now();
  }
}
