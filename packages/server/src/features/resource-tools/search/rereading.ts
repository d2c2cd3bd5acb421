import { refusalOf } from '../../../base/errors.ts';
import type { SearchHit } from '../../resources/source-hooks.ts';
import { type Given, readAt } from '../nested-read.ts';
import type { Place } from '../ranges.ts';
import type { Mark } from '../sections.ts';
import { countLineEnds, textOf } from '../text.ts';
import { type Search, showHit } from './search.ts';

/** A long line is matched in slices that overlap, so that other requests get a turn between them. */
const SLICE = 16_000;
const OVERLAP = 1000;
const CUT = '\0';
const LONGEST_TURN_MS = 20;

/** A pattern that matches a piece of text wherever it stands, and in any engine: no anchors or odd classes. */
const PORTABLE = /^(?:[^\\[{^$]|\\[wds.()[\]{}*+?|\\$^/-]|\[(?:\w(?:-\w)?)+\]|\{\d+(?:,\d*)?\})*$/;

/**
 * Finds the matching lines of one resource in what a read gives the caller. It moves only forward.
 *
 * A search for `visible|hidden` must not tell whether the source found `hidden`. So where a read
 * changes the text, a match counts only if the source would have found it by itself.
 */
export class Rereading {
  readonly #uri: string;
  /** Whether only middleware stands between the source's text and a read. */
  readonly #isDirect: boolean;
  readonly #isPortable: boolean;
  readonly #search: Search;
  /** The first section that has not been read. */
  #next: Required<Mark> | undefined = { index: 0, linesBefore: 0 };
  /** The numbers of each line that was read, while only those that the source gives too may be shown. */
  #held: Map<string, number[]> | undefined;
  #lastShown = 0;
  #turnStart = Date.now();

  constructor(uri: string, isDirect: boolean, search: Search) {
    this.#uri = uri;
    this.#isDirect = isDirect;
    this.#isPortable = !search.query.regex || PORTABLE.test(search.query.text);
    this.#search = search;
  }

  /** What to show for a hit of the source: the matches in its sections, unless those were read before. */
  async *hits({ line, text: found }: SearchHit): AsyncGenerator<string> {
    const { query } = this.#search;
    const first = line ?? 1;
    // A name that matches is no reason to read all of a large text.
    const last = line ?? (found === undefined ? Number.POSITIVE_INFINITY : 1);
    const foundLine = line === undefined ? undefined : found?.replace(/\r$/, '');
    while (this.#next && this.#next.linesBefore < last) {
      const from: Required<Mark> = this.#next;
      const isAhead = first > from.linesBefore + 1;
      const given = await this.#read(isAhead ? { line: first, from } : { index: from.index });
      const { section, contents = [], original } = given ?? {};
      const linesBefore = section ? (section.linesBefore ?? from.linesBefore) : 0;
      const text = contents.map(textOf).join('');
      const unchanged = original?.text ?? text;
      this.#next =
        section && !section.isLast
          ? { index: section.index + 1, linesBefore: linesBefore + countLineEnds(unchanged) }
          : undefined;
      const isSources = this.#isDirect && original?.uri === this.#uri;
      // Without the source's line, only its whole text can vouch for a match.
      const isSure =
        isSources && (this.#isPortable || text === unchanged || foundLine === undefined);
      const isHeld = query.regex && !isSure;
      this.#held = isHeld ? numbersByLine(text, linesBefore) : undefined;
      if (!isHeld) yield* this.#hitsIn(text, linesBefore, unchanged);
    }
    if (foundLine === undefined) return;
    const number = this.#held?.get(foundLine)?.shift();
    if (number) yield showHit(this.#uri, number, foundLine, query);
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
        // `^` and `$` must not take a cut for an end of the line.
        const padded = `${at > 0 ? CUT : ''}${slice}${at + SLICE + OVERLAP < whole.length ? CUT : ''}`;
        const match = query.find(padded);
        if (!match) continue;
        const needed = this.#isPortable ? padded.slice(...match).replaceAll(CUT, '') : slice;
        if (isChanged && !original.includes(needed)) continue;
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

function numbersByLine(text: string, linesBefore: number): Map<string, number[]> {
  const numbers = new Map<string, number[]>();
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (!numbers.has(line)) numbers.set(line, []);
    numbers.get(line)?.push(linesBefore + index + 1);
  }
  return numbers;
}
