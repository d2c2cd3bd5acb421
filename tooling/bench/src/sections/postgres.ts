import assert from 'node:assert/strict';
import { PostgresServer } from '../../../tests/postgres/postgres-server.fixture.ts';
import { figureOf, interleave, medianOf } from '../harness/rounds.ts';
import type { Settings } from '../harness/settings.ts';
import type { Client } from '../load/client.ts';
import { atMost, count, roundsNote, spread, table } from '../report/markdown.ts';
import { keepDoing, LIMIT, ORDERS, ROUND_MS, ROWS, read, rowByKey, start } from './row-by-key.ts';
import type { Report, Section } from './section.ts';

const PAGE_SIZE = 50;

const FILL = `
  create unlogged table orders as select id::bigint, 'customer ' || id % 1000 as customer,
    nullif(id * 7 % 5000, 0)::numeric(9, 2) as total, id % 2 = 0 as paid from generate_series(1, ${ROWS}) id;
  alter table orders add primary key (id);
  create index on orders (total, id);
  vacuum analyze orders`;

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
  const { server, client } = await start('ours', 'postgres', url, settings);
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
      await rowByKey('postgres', database.url, rounds, settings),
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
