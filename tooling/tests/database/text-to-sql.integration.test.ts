import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { postgres } from '@mcp-resources/postgres';
import { sqlite } from '@mcp-resources/sqlite';
import Database from 'libsql';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { PostgresServer } from '../postgres/postgres-server.fixture.ts';
import { serve } from './harness.fixture.ts';
import { comparable } from './query.fixture.ts';

const { TEST_VECTORS } = process.env;
const read = (name) => readFileSync(join(TEST_VECTORS, 'text-to-sql', name), 'utf8');
const answersIn = (name) =>
  read(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The scripts are for PostgreSQL, so the SQLite files are copied from there. */
async function copyToSqlite(pool, path) {
  const file = new Database(path);
  const { rows: tables } = await pool.query(`
    select table_schema as schema, table_name as name,
      json_agg(json_build_array(column_name, data_type) order by ordinal_position) as columns
    from information_schema.columns where table_schema not in ('pg_catalog', 'information_schema') group by 1, 2`);
  const typeOf = (type) =>
    /int|bool/.test(type) ? 'integer' : /numeric|real|double/.test(type) ? 'real' : 'text';
  file.exec('pragma synchronous = off');
  for (const { schema, name, columns } of tables) {
    file.exec(
      `create table "${name}" (${columns.map(([name, type]) => `"${name}" ${typeOf(type)}`)})`,
    );
    const insert = file.prepare(`insert into "${name}" values (${columns.map(() => '?')})`);
    const list = columns.map(
      ([name, type]) => `"${name}"${type === 'boolean' ? '::int' : ''}::text`,
    );
    const { rows } = await pool.query({
      text: `select ${list} from ${schema}."${name}"`,
      rowMode: 'array',
    });
    for (const row of rows) insert.run(row);
  }
  return file;
}

test.skipIf(!TEST_VECTORS)(
  "Defog's answers give the same rows through the tool as directly",
  async () => {
    const server = await PostgresServer.start();
    const folder = mkdtempSync(join(tmpdir(), 'text-to-sql-'));
    onTestFinished(() => server.stop());
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const answers = { postgres: answersIn('postgres.jsonl'), sqlite: answersIn('sqlite.jsonl') };
    const misses = { postgres: [], sqlite: [] };

    for (const name of new Set(answers.postgres.map(({ database }) => database))) {
      await server.psql(`create database ${name}`);
      const pool = new pg.Pool({
        connectionString: server.url.replace(/postgres$/, name),
        options: '-c intervalstyle=iso_8601',
      });
      onTestFinished(() => pool.end());
      await pool.query(read(`${name}.sql`));
      const path = join(folder, name);
      const file = await copyToSqlite(pool, path);
      const tables = name === 'ewallet' ? ['consumer_div.*'] : undefined;
      const databases = {
        postgres: {
          open: (options) => postgres(pool, { ...options, tables }),
          async direct(sql) {
            const text = `select (select json_agg(value) from json_each(to_json(q.*))) from (${sql}) q`;
            return (await pool.query({ text, rowMode: 'array' })).rows.map(([row]) => row);
          },
        },
        sqlite: {
          open: (options) => sqlite(path, options),
          direct: async (sql) => file.prepare(sql).raw().all(),
        },
      };

      for (const [dialect, db] of Object.entries(databases)) {
        const { query } = await serve(db, { query: true });
        for (const { sql } of answers[dialect].filter(({ database }) => database === name)) {
          const { rows, error } = await query(sql);
          const expected = await db.direct(sql.replace(/;\s*$/, '')).catch(String);
          const isSame =
            rows && JSON.stringify(comparable(rows)) === JSON.stringify(comparable(expected));
          if (!isSame) misses[dialect].push({ sql, got: error ?? rows, expected });
        }
      }
    }

    for (const [dialect, missed] of Object.entries(misses))
      expect(missed.length / answers[dialect].length, JSON.stringify(missed)).toBeLessThanOrEqual(
        0.02,
      );
  },
  180_000,
);
