import { clip, costOf } from '../text.ts';
import { badCursor, costOfRows, type Position, positionOf, type Row, toPage } from './pages.ts';
import type { Query } from './query.ts';
import { linesAt, scan } from './reading.ts';
import { DEADLINE_MS, type Run, runStages } from './running.ts';
import type { SearchInput } from './search.ts';
import { type Answer, foundIn, type Search, stagesOf } from './search.ts';
import { LONGEST_TEXT, oneLine, showHit } from './show.ts';

interface HitRow extends Row {
  readonly line: number | undefined;
}

const MOST_CONTEXT = 50;
const CONTEXT_MS = 10_000;
const NARROW = "To narrow it, give a prefix or glob, or see where the hits are with mode 'files'.";

/** `mode: 'lines'`: a page of hits, or nothing if there is none. */
export async function searchLines(
  query: Query,
  input: SearchInput,
  search: Search,
): Promise<Answer | undefined> {
  const { maxChars, omissions } = search;
  const from = await positionOf(input, search);
  const stages = stagesOf(search);
  const first = from ? stages.findIndex(({ key }) => key === from[0]) : 0;
  if (first < 0) throw badCursor();

  const runs = await runStages<HitRow>(
    stages.slice(first),
    search,
    DEADLINE_MS,
    (run) => gatherRows(run, run.stage.key === from?.[0] ? from : undefined, query, search),
    (rows) => costOfRows(rows) > maxChars,
  );
  const hits = runs.flatMap(({ results }) => results);
  const last = runs.findLast(({ results }) => results.length > 0);
  if (!last) return undefined;

  const context = Math.min(input.context ?? 0, MOST_CONTEXT, Math.ceil(maxChars / 1000));
  const rows = context > 0 ? await withContext(hits, context, search) : hits;
  const isNarrowed = context < (input.context ?? 0);
  const words = {
    notes: `${isNarrowed ? `context is at most ${context}.` : ''} ${omissions.describe()}`.trim(),
    cut: (count: number) => `Showed ${count} hits. ${NARROW}`,
  };
  return toPage(rows, !last.isDone || rows.length < hits.length, words, input, search);
}

/** A stage's hits after a position, until they fill a page. Only hits that are shown count toward one. */
function gatherRows(
  run: Run<HitRow>,
  from: Position | undefined,
  query: Query,
  search: Search,
): Promise<void> {
  const { stage, signal } = run;
  let position: Position = [stage.key, null, 0];
  let cost = -1;
  return run.gather(
    foundIn(stage, { query, cursor: from?.[1] ?? undefined, detail: 'lines', signal }, search),
    ({ uri, hits }) => (hits ? [hits] : scan(uri, query, search, signal)),
    (hits, { uri, cursor = null }) => {
      for (const hit of hits) {
        position = [stage.key, cursor, cursor === position[1] ? position[2] + 1 : 1];
        if (cursor === from?.[1] && position[2] <= from[2]) continue;
        const text = showHit(uri, hit, query);
        run.results.push({ uri, line: hit.line, text, position });
        cost += costOf(text) + 1;
        if (cost > search.maxChars) return run.finish();
      }
    },
  );
}

/** As many of the hits as fill a page, each with the lines around it, and `--` between runs of lines. */
async function withContext(
  hits: readonly HitRow[],
  context: number,
  search: Search,
): Promise<Row[]> {
  const rows: Row[] = [];
  const end = Date.now() + CONTEXT_MS;
  while (rows.length < hits.length && costOfRows(rows) <= search.maxChars && Date.now() < end) {
    const rest = hits.slice(rows.length);
    const others = rest.findIndex(({ uri }) => uri !== rest[0]?.uri);
    const own = others < 0 ? rest : rest.slice(0, others);
    const around = await linesAround(own, context, search);

    let shownTo = -1;
    for (const [index, hit] of own.entries()) {
      const { line = 0 } = hit;
      const next = own[index + 1]?.line ?? Number.POSITIVE_INFINITY;
      const before = range(Math.max(line - context, shownTo + 1), line - 1);
      const after = line > 0 ? range(line + 1, Math.min(line + context, next - 1)) : [];
      const show = (numbers: number[]) =>
        numbers.flatMap((number) => (around.has(number) ? `${number}- ${around.get(number)}` : []));
      const isApart = rows.length > 0 && (index === 0 || line - context > shownTo + 1);
      const lines = [...(isApart ? ['--'] : []), ...show(before), hit.text, ...show(after)];
      rows.push({ ...hit, text: lines.join('\n') });
      shownTo = after.at(-1) ?? line;
    }
  }
  return rows;
}

async function linesAround(
  hits: readonly HitRow[],
  context: number,
  { view }: Search,
): Promise<Map<number, string>> {
  const uri = hits[0]?.uri ?? '';
  const numbers = hits.flatMap(({ line }) => (line ? range(line - context, line + context) : []));
  if (numbers.length === 0) return new Map();
  const read = await view.tryOpen(uri, async (opened) => {
    const lines = await linesAt(opened, new Set(numbers.sort((a, b) => a - b)));
    for (const [number, text] of lines) lines.set(number, clip(oneLine(text), LONGEST_TEXT));
    return { lines, shown: [{ uri, text: [...lines.values()].join('\n') }] };
  });
  return read?.lines ?? new Map();
}

/** The line numbers from `first` to `last`. */
function range(first: number, last: number): number[] {
  const start = Math.max(first, 1);
  return Array.from({ length: last - start + 1 }, (_, index) => start + index);
}
