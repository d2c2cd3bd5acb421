import assert from 'node:assert/strict';
import { postgres } from '@mcp-resources/postgres';
import { ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import pg from 'pg';
import { PostgresServer } from '../../../tests/postgres/postgres-server.fixture.ts';
import { figureOf } from '../harness/rounds.ts';
import { atMost, count, number, roundsNote, spread, table } from '../report/markdown.ts';
import { SERVER_INFO } from '../workload.ts';
import type { Section } from './section.ts';

const [FEW, MANY] = [200, 2000];
const FIRST_READS = 100;
const LIMIT_MS = 1000;

const range = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => from + n);

/** Each has ten columns, a comment, and a foreign key to the one before. */
const createTable = (n: number) => `
  create table t${n} (id bigint primary key, parent bigint references t${Math.max(0, n - 1)}, name text not null,
    code_${n} varchar(20), total numeric(9, 2), paid boolean, at timestamptz, tags text[], doc jsonb, api_token text);
  comment on table t${n} is 'Table number ${n}';`;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const begun = performance.now();
  await work();
  return performance.now() - begun;
}

/** In elapsed time, since most of it is the database's. */
async function measure(pool: pg.Pool) {
  const server = new ResourceServer({ ...SERVER_INFO, resourceTools: {}, onError: () => {} });
  const start = await timed(async () => server.mount(await postgres(pool)));
  const { request } = connectInMemory(server);
  const read = (n: number) => request('resources/read', { uri: `db://tables/t${n}/rows` });
  const reads = await timed(() => Promise.all(range(0, FIRST_READS).map(read)));
  const search = await timed(async () => {
    const call = { name: 'search_resources', arguments: { query: 'code_199' } };
    assert.match(JSON.stringify(await request('tools/call', call)), /tables\/t199:/);
  });
  await server.close();
  return { start, reads, search };
}

export const postgresTables: Section = async ({ quick }) => {
  const rounds = quick ? 3 : 7;
  const database = await PostgresServer.start();
  const pool = new pg.Pool({ connectionString: database.url });
  const figuresAfterAdding = async (from: number, to: number) => {
    await database.psql(`${range(from, to).map(createTable).join('')} analyze`);
    const samples: Awaited<ReturnType<typeof measure>>[] = [];
    while (samples.length < rounds) samples.push(await measure(pool));
    const of = (name: 'start' | 'reads' | 'search') => figureOf(samples.map((one) => one[name]));
    const search = of('search');
    const cells = [of('start'), of('reads'), search].map((figure) => spread(figure, 'ms'));
    return { row: [`${count(to)} tables`, ...cells], ms: search.median };
  };
  try {
    const few = await figuresAfterAdding(0, FEW);
    const many = await figuresAfterAdding(FEW, MANY);
    const head = ['', 'The start', `${FIRST_READS} first reads at once`, 'A search'];
    const claim = `A search of ${count(MANY)} tables: under 1 s`;
    return {
      blocks: [table(head, [few.row, many.row]), roundsNote(rounds)],
      targets: [
        { claim, measured: `${number(many.ms)} ms`, isMet: many.ms < LIMIT_MS },
        atMost('A search of ten times the tables', many.ms / few.ms, 12, 'the time'),
      ],
    };
  } finally {
    await pool.end();
    await database.stop();
  }
};
