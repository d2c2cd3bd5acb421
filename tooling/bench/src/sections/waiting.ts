import assert from 'node:assert/strict';
import { figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import { CONTENDERS, type Contender, type Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { atMost, roundsNote, spread, table } from '../report/markdown.ts';
import { DOCUMENT, DOCUMENT_URI, KB } from '../waiting-workload.ts';
import { oursOver, type Section, type Standings } from './section.ts';

const BURST = 500;

interface Row {
  readonly name: string;
  /** Whether our server runs the SDK's through `fromSdk`. */
  readonly isBridged?: boolean;
  /** Starts the work that goes on beside what is measured. */
  prepare?(client: Client): Promise<void>;
  /** Gives milliseconds. */
  measure(client: Client): Promise<number>;
}

async function call(client: Client, name: string): Promise<void> {
  const { content } = await client.request('tools/call', { name });
  assert(Number(content?.[0]?.text?.length) >= KB);
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const together = <T>(count: number, work: (index: number) => Promise<T>): Promise<T[]> =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));

async function medianOneByOne(work: () => Promise<unknown>): Promise<number> {
  const samples = [];
  while (samples.length < 200) samples.push(await timed(work));
  return figureOf(samples).median;
}

const BURST_OF_CALLS: Row = {
  name: 'A burst of 500 tool calls that wait 500 ms and give 1 KB: the median call',
  measure: async (client) =>
    figureOf(await together(BURST, () => timed(() => call(client, 'lookup')))).median,
};

const ROWS: readonly Row[] = [
  BURST_OF_CALLS,
  {
    name: '1,500 such calls, 500 at a time, of which 1% give 2 MB',
    measure: (client) =>
      timed(() =>
        together(BURST, async () => {
          for (let calls = 0; calls < 3; calls++) await call(client, 'mixed');
        }),
      ),
  },
  {
    name: '500 reads that wait 400 ms and find nothing',
    measure: (client) => timed(() => together(BURST, (id) => client.readMissing(`rows://${id}`))),
  },
  {
    name: 'A 100 KB read beside two 60 s calls of a tool that once gave 9 MB',
    async prepare(client) {
      await call(client, 'report');
      void together(2, () => call(client, 'report'));
    },
    measure: (client) =>
      medianOneByOne(async () => {
        const { contents } = await client.request('resources/read', { uri: DOCUMENT_URI });
        assert.equal(contents?.[0]?.text?.length, DOCUMENT.length);
      }),
  },
  {
    name: 'A quick bridged tool beside 100 slow calls of another',
    isBridged: true,
    prepare: async (client) => void together(100, () => call(client, 'slow')),
    measure: (client) => medianOneByOne(() => call(client, 'quick')),
  },
];

async function standingsIn(row: Row, rounds: number, settings: Settings): Promise<Standings> {
  // tmcp runs only the row that the headline table shows.
  const peers: Contender[] = row === BURST_OF_CALLS ? ['tmcp', 'sdk'] : ['sdk'];
  const entrants = [];
  for (const contender of ['floor', ...(settings.peers ? peers : []), 'ours'] as const) {
    const isBridge = row.isBridged && contender === 'ours';
    const name = isBridge ? 'ours-bridged' : (`${contender}-waiting` as const);
    const server = await ServerProcess.start({ name }, settings);
    const client = await server.connect('stdio');
    await row.prepare?.(client);
    entrants.push({ contender, server, client });
  }
  await interleave(entrants, 1, ({ client }) => row.measure(client));
  const results = await interleave(entrants, rounds, ({ client }) => row.measure(client));
  for (const { server } of entrants) await server.stop();
  return results.map(({ contender, samples }) => ({ contender, figure: figureOf(samples) }));
}

/** Handlers that wait, with default options, over stdio. */
export const waiting: Section = async (settings) => {
  const rounds = settings.quick ? 2 : 5;
  const results = [];
  for (const row of ROWS)
    results.push({ ...row, standings: await standingsIn(row, rounds, settings) });

  const columns: Contender[] = settings.peers ? ['floor', 'ours', 'sdk'] : ['floor', 'ours'];
  const rows = results.map(({ name, standings }) => [
    name,
    ...columns.flatMap((column) =>
      standings
        .filter(({ contender }) => contender === column)
        .map(({ figure }) => spread(figure, 'ms')),
    ),
  ]);
  return {
    blocks: [table(['', ...columns.map((column) => CONTENDERS[column])], rows), roundsNote(rounds)],
    targets: results.flatMap(({ name, standings }) => [
      atMost(name, oursOver('floor', standings), 1.25, 'the floor'),
      ...(settings.peers ? [atMost(name, oursOver('sdk', standings), 1, 'the official SDK')] : []),
    ]),
    panel: { title: 'A burst of waiting handlers', unit: 'ms', bars: results[0]?.standings ?? [] },
  };
};
