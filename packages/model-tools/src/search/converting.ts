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
  const { closing } = search.view;
  if (running === AT_ONCE || closing.aborted) return;
  running++;
  const run = new Run({ key: source.template, source });
  const { signal } = run;
  const stop = () => run.stop();
  // Unlike a plain timer, this one does not keep the program running.
  const ends = [closing, AbortSignal.timeout(LONGEST_MS)];
  for (const end of ends) end.addEventListener('abort', stop);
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
    for (const end of ends) end.removeEventListener('abort', stop);
    running--;
  }
}
