import assert from 'node:assert/strict';
import { triggerSql } from '@mcp-resources/postgres';
import { PostgresServer } from '../../../tests/postgres/postgres-server.fixture.ts';
import { figureOf, interleave } from '../harness/rounds.ts';
import { roundsNote, spread, table } from '../report/markdown.ts';
import type { Section } from './section.ts';

const WRITERS = [1, 16];
const TABLES = {
  plain: 'No trigger',
  floor: 'A trigger that only notifies',
  ours: 'The triggers of `triggerSql`',
};

const CREATE = `
  ${Object.keys(TABLES)
    .map((name) => `create table ${name} (id bigserial primary key, note text);`)
    .join('')}
  create function tell() returns trigger language plpgsql as 'begin notify floor; return null; end';
  create trigger tell after insert on floor execute function tell();
  ${triggerSql(['ours'])}`;

/** What the triggers cost those who write, with nobody subscribed. */
export const postgresCommits: Section = async ({ quick }) => {
  const rounds = quick ? 3 : 7;
  const database = await PostgresServer.start({ isDurable: true });
  try {
    await database.psql(CREATE);
    const entrants = Object.keys(TABLES).flatMap((name) =>
      WRITERS.map((writers) => ({ name, writers })),
    );
    const results = await interleave(entrants, rounds, async ({ name, writers }) => {
      const rate = await database.rateOf(`insert into ${name} (note) values ('x')`, writers, 1);
      assert.ok(rate > 0, 'pgbench gave no rate.');
      return rate;
    });
    const rows = Object.entries(TABLES).map(([name, label]) => [
      label,
      ...results
        .filter((result) => result.name === name)
        .map(({ samples }) => spread(figureOf(samples), 'a second')),
    ]);
    const head = ['Inserts, each its own commit', 'One writer', '16 writers'];
    return { blocks: [table(head, rows), roundsNote(rounds)], targets: [] };
  } finally {
    await database.stop();
  }
};
