import type { Source } from '../view.ts';
import { plainQuery } from './query.ts';
import { lookInto } from './reading.ts';
import { Run } from './running.ts';
import { foundIn, type Search } from './search.ts';

const LONGEST_MS = 10 * 60_000;
const AT_ONCE = 2;

let running = 0;

/** Reads a source's documents after a search that ran out of time, so that the next finds them converted. */
export async function convertTheRest(source: Source, text: string, search: Search): Promise<void> {
  if (running === AT_ONCE) return;
  running++;
  const run = new Run({ key: source.template, source });
  const signal = AbortSignal.timeout(LONGEST_MS);
  const query = plainQuery(text, true);
  try {
    await run.gather(
      foundIn(run.stage, { query, detail: 'count', signal }, search),
      ({ uri, hits }) => (hits ? [] : lookInto(uri, search, signal, async () => [])),
      () => {},
    );
  } catch {
    // Nobody waits for this. The next search meets the same fault, and says so.
  } finally {
    running--;
  }
}
