import assert from 'node:assert/strict';
import { figureOf, interleave } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { atMost } from '../report/markdown.ts';
import { oursOver, type Report, standingsTable } from './section.ts';

export const ROWS = 1_000_000;
const IN_FLIGHT = 8;
export const ROUND_MS = 300;
export const LIMIT = 1.5;
export const ORDERS = 'db://tables/orders/rows';
const DRIVERS = { postgres: 'pg', sqlite: 'libsql' };

type Database = keyof typeof DRIVERS;

export async function read(client: Client, uri: string) {
  const { contents } = await client.request('resources/read', { uri });
  return JSON.parse(contents?.[0]?.text ?? '');
}

/** Does `task` over and over for a time, several at once, and returns how often. */
export async function keepDoing(ms: number, atOnce: number, task: (n: number) => Promise<void>) {
  const end = performance.now() + ms;
  let done = 0;
  const work = async () => {
    do await task(++done);
    while (performance.now() < end);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return done;
}

export async function start(
  contender: 'floor' | 'ours',
  database: Database,
  url: string,
  settings: Settings,
) {
  const workload = { templates: 0, [database]: url };
  const server = await ServerProcess.start(
    { name: `${contender}-${database}`, workload },
    settings,
  );
  return { contender, server, client: await server.connect('stdio') };
}

export async function rowByKey(
  database: Database,
  url: string,
  rounds: number,
  settings: Settings,
): Promise<Report> {
  const entrants = [
    await start('floor', database, url, settings),
    await start('ours', database, url, settings),
  ];
  const [floor, ours] = await Promise.all(
    entrants.map(({ client }) => read(client, `${ORDERS}/7`)),
  );
  assert.deepEqual(floor, ours, 'The floor must answer as we do.');

  const measure = ({ server, client }: (typeof entrants)[number]) =>
    server.cpuMicrosEach(() =>
      keepDoing(ROUND_MS, IN_FLIGHT, async (n) => {
        const id = `${1 + ((n * 7919) % ROWS)}`;
        assert.equal(`${(await read(client, `${ORDERS}/${id}`)).id}`, id);
      }),
    );
  await interleave(entrants, settings.quick ? 3 : 20, measure);
  const results = await interleave(entrants, rounds, measure);
  for (const { server } of entrants) await server.stop();

  const standings = results.map(({ contender, samples }) => ({
    contender,
    figure: figureOf(samples),
  }));
  return {
    blocks: [standingsTable("The server's CPU for a row by key", 'µs', standings)],
    targets: [
      atMost(
        'A row by key',
        oursOver('floor', standings),
        LIMIT,
        `a bare ${DRIVERS[database]} program`,
      ),
    ],
  };
}
