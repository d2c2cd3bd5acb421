import { plain } from '../prefix.ts';
import { Bm25 } from '../ranking/bm25.ts';
import { Outline, type Passage } from '../ranking/passages.ts';
import { repeatsLast } from '../ranking/repeats.ts';
import { snippetOf } from '../ranking/snippet.ts';
import { OTHER, type Terms } from '../ranking/terms.ts';
import { rootOf } from '../ranking/words.ts';
import { clip, costOf } from '../text.ts';
import type { Found, Hit, SearchQuery } from '../view.ts';
import { plainQuery } from './query.ts';
import { lookInto, type PlacedHit, type Text } from './reading.ts';
import { isTurnOver, nextTurn, type Run, runStages } from './running.ts';
import { type Answer, foundIn, type Search, type Stage, stagesOf } from './search.ts';
import { showLine } from './show.ts';

/** A resource in which some term stands. */
interface Candidate {
  readonly uri: string;
  readonly stage: Stage;
  readonly counts: number[];
  /** Its name or description, if a term stands there. */
  name?: string;
  hasLines: boolean;
}

/** A passage or a name, with all of its text. */
interface Ranked extends Hit {
  readonly uri: string;
  readonly score: number;
  readonly passage?: Passage;
  readonly placeOf?: Text['placeOf'];
}

/** The characters for each hit. The first are the likeliest to hold the answer, so they show the most. */
const HIT_LENGTHS = [700, 400, 300, 200, 200, 200, 200, 200, 200, 200];
/** More passages are kept than shown, since some may repeat others. */
const MOST_KEPT = 30;
const SHORTEST_SNIPPET = 60;
const MOST_READ = 200;
/** What each further passage of one resource keeps of its score, so that one file does not take every place. */
const REPEAT = 0.85;
/** The part of the time that goes to counting terms. The rest goes to reading. */
const COUNTING = 0.7;

const best = (a: Ranked, b: Ranked) =>
  b.score - a.score || (a.uri === b.uri ? (a.line ?? 0) - (b.line ?? 0) : a.uri < b.uri ? -1 : 1);

/**
 * `mode: 'ranked'`: the best passages, or nothing if no term stands anywhere. There is no index: a search
 * for the terms gives their frequencies, and the resources that it favours are read.
 */
export async function searchRanked(
  terms: Terms,
  search: Search,
  limitMs: number,
): Promise<Answer | undefined> {
  const end = Date.now() + limitMs;
  const runs = await runStages<Candidate>(stagesOf(search), search, limitMs * COUNTING, (run) =>
    countTerms(run, terms, search),
  );
  const candidates = runs.flatMap(({ results }) => results);
  const bm25 = new Bm25(
    terms,
    candidates.map(({ counts }) => counts),
  );
  const chosen = candidates
    .map((candidate) => ({ ...candidate, text: '', score: bm25.ofResource(candidate.counts) }))
    .sort(best)
    .slice(0, MOST_READ);

  const hits = repeatsLast(await bestPassages(chosen, bm25, search, end - Date.now()))
    .slice(0, HIT_LENGTHS.length)
    .map((hit, index) => ({ uri: hit.uri, ...shorten(hit, bm25, HIT_LENGTHS[index] ?? 0) }));
  const notes = clip(search.omissions.describe(), Math.floor(search.maxChars / 3));
  let room = search.maxChars - costOf(notes);
  const shown = hits.filter((hit) => {
    room -= costOf(showLine(hit.uri, hit)) + 1;
    return room >= 0;
  });
  if (shown.length === 0) return undefined;
  const lines = shown.map((hit) => showLine(hit.uri, hit)).join('\n');
  return {
    blocks: notes ? [lines, notes] : [lines],
    uris: [...new Set(shown.map(({ uri }) => uri))],
  };
}

/** A hit that takes about so many characters, with its URI. */
function shorten({ uri, text, passage, placeOf }: Ranked, bm25: Bm25, length: number): PlacedHit {
  const room = Math.max(length - uri.length, SHORTEST_SNIPPET);
  if (!passage) return { text: clip(text, room) };
  const snippet = snippetOf(passage, bm25, room - (placeOf?.(passage.line)?.length ?? 0));
  return { ...snippet, place: placeOf?.(snippet.line) };
}

/** Gathers how often each term stands in each resource of a stage. */
function countTerms(run: Run<Candidate>, terms: Terms, search: Search): Promise<void> {
  const { stage, signal } = run;
  const text = terms.pattern();
  // The pattern is of our own making, and cannot run for long.
  const anyTerm = new RegExp(text, 'giu');
  const matches = (subject: string) => subject.search(anyTerm) >= 0;
  const query = { text, regex: true, ignoreCase: true, matches };
  const finds =
    stage.source?.takes === 'text'
      ? foundByWord(run, terms, search)
      : foundIn(stage, { query, detail: 'tally', signal }, search);

  const matchingLines = async ({ lines }: Text): Promise<Hit[]> => {
    if (isTurnOver()) await nextTurn(signal);
    return [{ line: 1, text: (lines.join('\n').match(anyTerm) ?? []).join(' ') }];
  };
  const byUri = new Map<string, Candidate>();
  return run.gather<readonly Hit[]>(
    finds,
    ({ uri, hits }) => (hits ? [hits] : lookInto(uri, search, signal, matchingLines)),
    (hits, { uri, tally }) => {
      const candidate = byUri.get(uri) ?? {
        uri,
        stage,
        counts: terms.words.map(() => 0),
        hasLines: false,
      };
      const add = (text: string, times: number, isName: boolean) => {
        for (const term of terms.in(text)) {
          if (term === OTHER) continue;
          candidate.counts[term] = (candidate.counts[term] ?? 0) + times;
          if (isName) candidate.name = text;
          else candidate.hasLines = true;
        }
      };
      for (const { text, line } of hits) add(text, 1, line === undefined);
      for (const [text, times] of tally ?? []) add(text, times, false);
      if (byUri.has(uri) || !candidate.counts.some(Boolean)) return;
      byUri.set(uri, candidate);
      run.results.push(candidate);
    },
  );
}

/** A source that takes no patterns is asked for each word, and for its root. What it names is then read. */
async function* foundByWord(
  { stage, signal }: Run<Candidate>,
  terms: Terms,
  search: Search,
): AsyncGenerator<Found> {
  const seen = new Set<string>();
  for (const word of new Set([...terms.typed, ...terms.words.map(rootOf)])) {
    const query: SearchQuery = plainQuery(word, true);
    for await (const { uri, hits } of foundIn(stage, { query, detail: 'lines', signal }, search)) {
      const name = hits?.find(({ line }) => line === undefined);
      if (seen.has(uri)) continue;
      seen.add(uri);
      if (name) yield { uri, hits: [name], cursor: undefined };
      yield { uri, cursor: undefined };
    }
  }
}

/** Reads the candidates, the likeliest first. One whose text gives no passage may stand by its name. */
async function bestPassages(
  candidates: readonly Candidate[],
  bm25: Bm25,
  search: Search,
  limitMs: number,
): Promise<Ranked[]> {
  let top: Ranked[] = [];
  const rankerOf = (uri: string, signal: AbortSignal) => {
    const path = plain(uri).replace(/^[^:]*:/, '');
    let outline: Outline | undefined;
    return async ({ lines, firstLine, mimeType, placeOf }: Text): Promise<Ranked[]> => {
      outline ??= new Outline(mimeType);
      const scored: [passage: Passage, score: number][] = [];
      for (const passage of outline.passages(lines, firstLine, placeOf)) {
        if (isTurnOver()) await nextTurn(signal);
        const score = bm25.ofPassage(passage, path);
        if (score > 0 && score >= (top[MOST_KEPT - 1]?.score ?? 0)) scored.push([passage, score]);
      }
      scored.sort(([, a], [, b]) => b - a);
      return scored.slice(0, MOST_KEPT).map(([sliced, score]) => {
        // A slice of a text would keep all of that text in memory.
        const passage = structuredClone(sliced);
        const text = [...passage.headings.slice(-1), ...passage.lines].join('\n');
        return { uri, score, line: passage.line, text, passage, placeOf };
      });
    };
  };

  const passages = new Map<string, Ranked[]>();
  const keep = (ranked: readonly Ranked[], { uri }: Found) => {
    const own = [...(passages.get(uri) ?? []), ...ranked].sort(best).slice(0, MOST_KEPT);
    passages.set(uri, own);
    const weighed = own.map((hit, index) => ({ ...hit, score: hit.score * REPEAT ** index }));
    top = [...top.filter((hit) => hit.uri !== uri), ...weighed].sort(best).slice(0, MOST_KEPT);
  };
  async function* toRead({ stage }: Run<never>): AsyncGenerator<Found> {
    for (const { uri, ...candidate } of candidates) {
      if (candidate.hasLines && candidate.stage === stage) yield { uri, cursor: undefined };
    }
  }
  const stages = [...new Set(candidates.map(({ stage }) => stage))];
  await runStages<never>(stages, search, limitMs, (run) =>
    run.gather(
      toRead(run),
      ({ uri }) => lookInto(uri, search, run.signal, rankerOf(uri, run.signal)),
      keep,
    ),
  );

  const names = candidates.flatMap(({ uri, name }) => {
    if (name === undefined || top.some((hit) => hit.uri === uri)) return [];
    return { uri, score: bm25.ofSnippet(name), text: name };
  });
  return [...top, ...names].sort(best).slice(0, MOST_KEPT);
}
