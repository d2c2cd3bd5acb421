import { figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import { type Contender, contendersOn, type Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { freshRow, repeat } from '../load/traffic.ts';
import { atMost, count, roundsNote } from '../report/markdown.ts';
import { USUAL } from '../workload.ts';
import { oursOver, type Section, standingsTable } from './section.ts';

const STREAMS = 5000;
const WARM_UP_STREAMS = 100;
const LIMIT = 1.75;

/** Opens HTTP listen streams, each for a URI of its own. */
export function openIdleStreams(server: ServerProcess, streams: number): Promise<Client[]> {
  return repeat(streams, async () => {
    const client = await server.connect('http');
    await client.subscribe(freshRow(USUAL.templates).uri);
    return client;
  });
}

async function kilobytesEach(
  contender: Contender,
  settings: Settings,
): Promise<{ rss: number; heap: number }> {
  const server = await ServerProcess.start({ name: `${contender}-http` }, settings);
  const first = await openIdleStreams(server, WARM_UP_STREAMS);
  const before = await server.ask('memory');
  const rest = await openIdleStreams(server, STREAMS);
  const after = await server.ask('memory');
  for (const client of [...first, ...rest]) client.close();
  await server.stop();
  const each = (kind: 'rss' | 'heap') => (after[kind] - before[kind]) / STREAMS / 1000;
  return { rss: each('rss'), heap: each('heap') };
}

export const memory: Section = async (settings) => {
  const rounds = settings.quick ? 1 : 3;
  const entrants = contendersOn('http', settings).map((contender) => ({ contender }));
  const results = await interleave(entrants, rounds, ({ contender }) =>
    kilobytesEach(contender, settings),
  );
  const standings = (kind: 'rss' | 'heap') =>
    results.map(({ contender, samples }) => ({
      contender,
      figure: figureOf(samples.map((sample) => sample[kind])),
    }));
  const bars = standings('rss');
  const title = `RSS for each of ${count(STREAMS)} idle streams`;
  return {
    blocks: [
      standingsTable(title, 'KB', bars),
      standingsTable('Heap for each', 'KB', standings('heap')),
      roundsNote(rounds),
    ],
    targets: [atMost('RSS for an idle stream', oursOver('floor', bars), LIMIT, 'the floor')],
    panel: { title, unit: 'KB', bars },
  };
};
