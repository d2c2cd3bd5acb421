import assert from 'node:assert/strict';
import { type Dialect, serveDatabase, toSettings } from '@mcp-resources/database';
import { postgres } from '@mcp-resources/postgres';
import { type Module, ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { sqlite } from '@mcp-resources/sqlite';
import pg from 'pg';
import { PostgresServer } from '../../../tests/postgres/postgres-server.fixture.ts';
import { figureOf, interleave } from '../harness/rounds.ts';
import { roundsNote, spread, table } from '../report/markdown.ts';
import { SERVER_INFO } from '../workload.ts';
import { keepDoing, ROUND_MS } from './row-by-key.ts';
import type { Section } from './section.ts';
import { withFile } from './sqlite.ts';

const LIMIT_MS = 1;
const TABLES = {
  artists: ['id', 'name'],
  albums: ['id', 'artist', 'year'],
  sales: ['id', 'album', 'price'],
};
const FILL = Object.entries(TABLES)
  .map(([name, [, ...columns]]) => {
    const rows = Array.from({ length: 20 }, (_, n) => `(${n}, ${columns.map(() => n % 7)})`);
    return `create table ${name} (id integer primary key, ${columns.map((column) => `${column} integer`)});
      insert into ${name} values ${rows}`;
  })
  .join(';');
const QUERY = `select ar.name, count(distinct al.id) as albums, round(sum(s.price), 2) as revenue
  from artists ar join albums al on al.artist = ar.id join sales s on s.album = al.id
  where al.year between 0 and 2024 group by ar.name having count(*) > 1 order by revenue desc limit 5`;

/** A database that has those tables, and answers at once with no rows. */
function withoutDatabase(name: Dialect['name']): Module {
  const tableOf = (name: keyof typeof TABLES) => {
    const columns = TABLES[name].map((column) => ({ name: column, type: 'integer' }));
    return { id: name, name, bareName: name, schema: 'main', kind: 'table', columns };
  };
  const session = {
    table: tableOf,
    syntax: { byteLength: String },
    results: { select: String },
    runChecked: async () => [],
  };
  const dialect: Dialect = { name, session: (_, work) => work(session as never) };
  return (scope) => serveDatabase(scope, dialect, toSettings({ query: true }));
}

async function measure(
  name: Dialect['name'],
  module: Module,
  direct: () => unknown,
  rounds: number,
) {
  const servers = [module, withoutDatabase(name)].map((one) =>
    new ResourceServer(SERVER_INFO).mount(one),
  );
  const calls = servers.map((server) => {
    const { request } = connectInMemory(server);
    const call = { name: 'query_db', arguments: { sql: QUERY } };
    return async () => assert(!(await request('tools/call', call)).isError);
  });
  const entrants = [async () => void (await direct()), ...calls].map((task) => ({ task }));
  const time = async ({ task }: (typeof entrants)[number]) => {
    const begun = performance.now();
    const times = await keepDoing(ROUND_MS, 1, task);
    return (performance.now() - begun) / times;
  };
  await interleave(entrants, 2, time);
  const results = await interleave(entrants, rounds, time);
  for (const server of servers) await server.close();
  return { name, figures: results.map(({ samples }) => figureOf(samples)) };
}

export const checkedSql: Section = async ({ quick }) => {
  const rounds = quick ? 3 : 11;
  const results = [
    await withFile(FILL, async (path, file) =>
      measure(
        'SQLite',
        await sqlite(path, { query: true }),
        () => file.prepare(QUERY).all(),
        rounds,
      ),
    ),
  ];
  const database = await PostgresServer.start();
  const pool = new pg.Pool({ connectionString: database.url });
  try {
    await pool.query(FILL);
    const module = await postgres(pool, { query: true });
    results.push(await measure('PostgreSQL', module, () => pool.query(QUERY), rounds));
  } finally {
    await pool.end();
    await database.stop();
  }

  const rows = results.map(({ name, figures }) => [
    name,
    ...figures.map((one) => spread(one, 'ms')),
  ]);
  return {
    blocks: [table(['', 'Directly', 'Through the tool', 'Checking'], rows), roundsNote(rounds)],
    targets: results.map(({ name, figures: [, , checking = figureOf([])] }) => ({
      claim: `Checking a query for ${name}: at most ${LIMIT_MS} ms`,
      measured: `${checking.median.toFixed(2)} ms`,
      isMet: checking.median <= LIMIT_MS,
    })),
  };
};
