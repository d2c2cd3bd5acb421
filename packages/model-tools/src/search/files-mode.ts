import type { Hit } from '../view.ts';
import { badCursor, positionOf, type Row, toPage } from './pages.ts';
import type { Query } from './query.ts';
import { scan } from './reading.ts';
import { DEADLINE_MS, runStages } from './running.ts';
import type { SearchInput } from './search.ts';
import { type Answer, foundIn, type Search, stagesOf } from './search.ts';

/** Stands in a cursor where one of `mode: 'lines'` has its stage. */
const FILES = 'files';

/** `mode: 'files'`: each resource with its count of hits, or nothing if there is none. */
export async function searchFiles(
  query: Query,
  input: SearchInput,
  search: Search,
): Promise<Answer | undefined> {
  const [stage, , skipped] = (await positionOf(input, search)) ?? [FILES, null, 0];
  if (stage !== FILES) throw badCursor();

  const runs = await runStages<[string, number]>(stagesOf(search), search, DEADLINE_MS, (run) =>
    run.gather<readonly Hit[]>(
      foundIn(run.stage, { query, detail: 'count', signal: run.signal }, search),
      ({ uri, hits }) => (hits ? [hits] : scan(uri, query, search, run.signal)),
      (hits, { uri, count = hits.filter(({ line }) => line !== undefined).length }) => {
        const last = run.results.at(-1);
        if (last?.[0] === uri) last[1] += count;
        else if (count > 0 || hits.length > 0) run.results.push([uri, count]);
      },
    ),
  );
  const lines = new Map<string, number>();
  for (const [uri, count] of runs.flatMap(({ results }) => results)) {
    lines.set(uri, (lines.get(uri) ?? 0) + count);
  }
  // A resource that matches only by its name has that one hit. Otherwise the lines count, as for `grep -c`.
  const counts = [...lines].map(([uri, count]) => [uri, count || 1] as const);
  const rows = counts.slice(skipped).map(
    ([uri, count], index): Row => ({
      uri,
      text: `${uri}: ${count}`,
      position: [FILES, null, skipped + index + 1],
    }),
  );
  if (rows.length === 0) return undefined;

  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const totals = `${plural(total, 'hit')} in ${plural(counts.length, 'resource')}.`;
  const words = {
    notes: `${totals} ${search.omissions.describe()}`.trim(),
    cut: (count: number) => `Showed ${count} of those. To narrow it, give a prefix or glob.`,
  };
  return toPage(rows, false, words, input, search);
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
