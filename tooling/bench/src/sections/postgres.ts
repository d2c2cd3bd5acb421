import assert from 'node:assert/strict';
import { PostgresServer } from '../../../tests/postgres/postgres-server.fixture.ts';
import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import { ServerProcess } from '../harness/server-process.ts';
import type { Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import { oursOver, type Report, type Section, standingsTable } from './section.ts';

const ROWS = 1_000_000;
const PAGE_SIZE = 50;
const IN_FLIGHT = 8;
const ROUND_MS = 300;
const LIMIT = 1.5;
const ORDERS = 'db://tables/orders/rows';

const FILL = `
  create unlogged table orders as select id::bigint, 'customer ' || id % 1000 as customer,
    nullif(id * 7 % 5000, 0)::numeric(9, 2) as total, id % 2 = 0 as paid from generate_series(1, ${ROWS}) id;
  alter table orders add primary key (id);
  create index on orders (total, id);
  vacuum analyze orders`;

async function read(client: Client, uri: string) {
  const { contents } = await client.request('resources/read', { uri });
  return JSON.parse(contents?.[0]?.text ?? '');
}

/** Does `task` over and over for a time, several at once, and returns how often. */
async function keepDoing(ms: number, atOnce: number, task: (n: number) => Promise<void>) {
  const end = performance.now() + ms;
  let done = 0;
  const work = async () => {
    do await task(++done);
    while (performance.now() < end);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return done;
}

async function start(contender: 'floor' | 'ours', url: string, settings: Settings) {
  const workload = { templates: 0, postgres: url };
  const server = await ServerProcess.start({ name: `${contender}-postgres`, workload }, settings);
  return { contender, server, client: await server.connect('stdio') };
}

async function rowByKey(url: string, rounds: number, settings: Settings): Promise<Report> {
  const entrants = [await start('floor', url, settings), await start('ours', url, settings)];
  const [floor, ours] = await Promise.all(
    entrants.map(({ client }) => read(client, `${ORDERS}/7`)),
  );
  assert.deepEqual(floor, ours, 'The floor must answer as we do.');

  const measure = ({ server, client }: (typeof entrants)[number]) =>
    server.cpuMicrosEach(() =>
      keepDoing(ROUND_MS, IN_FLIGHT, async (n) => {
        const id = `${1 + ((n * 7919) % ROWS)}`;
        assert.equal((await read(client, `${ORDERS}/${id}`)).id, id);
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
    targets: [atMost('A row by key', oursOver('floor', standings), LIMIT, 'a bare pg program')],
  };
}

/** The URI of the last page, which is reached by following `next` through every row. */
async function lastPage(client: Client, order: string): Promise<string> {
  let uri = `${ORDERS}?order=${order}&select=id&limit=1000`;
  for (let left = ROWS - PAGE_SIZE; left > 0; left -= 1000)
    uri = (await read(client, left < 1000 ? uri.replace('limit=1000', `limit=${left}`) : uri)).next;
  const last = uri.replace(/select=id&limit=\d+/, `limit=${PAGE_SIZE}`);
  assert.equal((await read(client, last)).next, undefined);
  return last;
}

/** In elapsed time, since an offset would cost the database, and not the server. */
async function pages(url: string, rounds: number, settings: Settings): Promise<Report> {
  const { server, client } = await start('ours', url, settings);
  const orders = ['id', 'total.desc'];
  const entrants = [];
  for (const order of orders) {
    entrants.push({ order, isLast: false, uri: `${ORDERS}?order=${order}&limit=${PAGE_SIZE}` });
    entrants.push({ order, isLast: true, uri: await lastPage(client, order) });
  }
  const measured = await interleave(entrants, rounds, async ({ uri }) => {
    const begun = performance.now();
    const times = await keepDoing(ROUND_MS / 2, 1, async () =>
      assert.equal((await read(client, uri)).rows.length, PAGE_SIZE),
    );
    return (performance.now() - begun) / times;
  });
  await server.stop();

  const results = measured.map((result) => ({ ...result, figure: figureOf(result.samples) }));
  const timeOf = (order: string, isLast: boolean) =>
    medianOf(results, (result) => result.order === order && result.isLast === isLast);
  const rows = orders.map((order) => [
    `\`order=${order}\``,
    ...results.filter((result) => result.order === order).map(({ figure }) => spread(figure, 'ms')),
  ]);
  return {
    blocks: [
      table([`Time for ${PAGE_SIZE} of ${count(ROWS)} rows`, 'First page', 'Last page'], rows),
    ],
    targets: orders.map((order) =>
      atMost(
        `The last page by \`${order}\``,
        timeOf(order, true) / timeOf(order, false),
        LIMIT,
        'the first',
      ),
    ),
  };
}

export const postgres: Section = async (settings) => {
  const rounds = settings.quick ? 3 : 11;
  const database = await PostgresServer.start();
  try {
    await database.psql(FILL);
    const reports = [
      await rowByKey(database.url, rounds, settings),
      await pages(database.url, rounds, settings),
    ];
    return {
      blocks: [...reports.flatMap(({ blocks }) => blocks), roundsNote(rounds)],
      targets: reports.flatMap(({ targets }) => targets),
    };
  } finally {
    await database.stop();
  }
};
