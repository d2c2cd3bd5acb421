import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { beforeEach, expect, test } from 'vitest';
import {
  callTool,
  connectOverStdio,
  makeFolder,
  run,
} from '../../../apps/cli/src/command.fixture.ts';
import { serve } from '../database/harness.fixture.ts';
import { sqliteDb } from './harness.fixture.ts';

const db = sqliteDb();
beforeEach(() => db.run("create table users as select 1 id, 'a@x.test' email, 'x' password"));

const queryTools = async (client) =>
  (await client.listTools()).tools
    .map(({ name }) => name)
    .filter((name) => name.startsWith('query_'));

test('a file is known by its header, and has the query tool', async () => {
  const client = await connectOverStdio(db.path, '--hide-column', 'users.email');
  const answer = await callTool(client, 'query_db', { sql: 'select * from users' });
  expect(JSON.parse(answer)).toEqual({ columns: ['id'], rows: [[1]] });
  expect(client.getInstructions()).toContain('at db://tables, with SQL in query_db');
});

test('a file may stand beside a folder, unless a shell may have made it of a glob', async () => {
  const folder = makeFolder();
  const { resources } = await (await connectOverStdio(db.path, folder)).listResources();
  expect(resources.map(({ uri }) => uri)).toEqual(
    expect.arrayContaining(['file:///a.md', 'db://tables/users']),
  );
  expect(run(['serve', folder, '--exclude', 'a.db', db.path]).stderr).toContain(
    'too many arguments',
  );
});

test('a notice of hidden columns does not look like a crash', async () => {
  const errors = [];
  await serve(db, {}, { onError: (error) => errors.push(inspect(error)) });
  expect(errors).toEqual([expect.stringContaining('users.password')]);
  expect(errors[0]).not.toMatch(/\n\s+at /);
});

test('--max-chars bounds the query tool', async () => {
  const client = await connectOverStdio(db.path, '--max-chars', '1000');
  const answer = await callTool(client, 'query_db', {
    sql: 'select * from generate_series(1, 900)',
  });
  expect(answer.length).toBeLessThanOrEqual(1000);
  expect(answer).toContain('there are more rows');
});

test('--sqlite names each of several, and --no-query takes the tool away', async () => {
  const both = await connectOverStdio('--sqlite', `a=${db.path}`, '--sqlite', `b=${db.path}`);
  expect(await queryTools(both)).toEqual(['query_a', 'query_b']);
  expect(await queryTools(await connectOverStdio(`shop=${db.path}`, '--no-query'))).toEqual([]);
});

test('an exported Postgres URL is not served beside it', () => {
  const env = { MCP_RESOURCES_POSTGRES_URL: 'not even a URL' };
  const { status, stderr } = run(['serve', '--sqlite', db.path, '--table', 'users'], { env });
  expect([status, stderr]).toEqual([0, expect.not.stringContaining('Postgres')]);
});

test('a mistake is named', () => {
  const text = join(db.folder, 'notes.db');
  writeFileSync(text, 'These are notes, and long enough to be taken for a header.');
  expect(run(['serve', '--sqlite', text]).stderr).toContain('not a SQLite database');
  expect(run(['serve', '--sqlite', `${text}x`]).stderr).toContain('no such file');
  expect(run(['serve', db.path, '--table', 'user']).stderr).toContain('--table names user,');
});
