import Database from 'libsql';
import { expect, test } from 'vitest';
import { serve } from '../database/harness.fixture.ts';
import { expectNoDifference } from '../database/query-property.fixture.ts';
import { sqliteDb } from './harness.fixture.ts';

const [db, other] = [sqliteDb(), sqliteDb()];

test.each([
  'with recursive c(n) as (select 1 union all select n + 1 from c) select count(*) from t, c',
  // One call, in which SQLite heeds no interrupt.
  "select instr(printf('%.*c', 20000000, 'a'), printf('%.*c', 10000000, 'a') || 'b') from t",
])('the time-out ends %s, and its lock', async (sql) => {
  await db.run('create table t as select 1 id');
  const { query } = await serve(db, { query: true, timeoutMs: 2000 });
  expect((await query(sql)).error).toContain('time-out');
  new Database(db.path, { timeout: 5000 }).exec('begin exclusive; commit');
  expect((await query('select id from t')).rows).toEqual([[1]]);
});

test('a query that needs too much memory is refused', async () => {
  await db.run('create table t (id)');
  const { query } = await serve(db, { query: true });
  const { error } = await query("select length(printf('%.*c', 900000000, 'a'))");
  expect(error).toContain('too much memory');
});

test('long names that begin alike are told apart', async () => {
  const long = 'Größe'.repeat(12);
  await db.run(`create table ${long}1 (id); create table ${long}2 ("${long} ""a""" text, "${long} b" text, ${long}c text);
    insert into ${long}2 values ('a', 'b', 'c')`);
  const { query } = await serve(db, { query: true, hideColumns: [`${long}2.${long}c`] });
  expect(await query(`select "${long} B", "${long} ""a""" from ${long}2`)).toEqual({
    columns: [`${long} b`, `${long} "a"`],
    rows: [['b', 'a']],
  });
  expect((await query(`select ${long}c from ${long}2`)).error).toContain('There is no column');
});

test('a column before an alias in single quotes is not taken for a cast', async () => {
  await db.run('create table t (text)');
  const { query } = await serve(db, { query: true });
  expect((await query("select text 'Body' from t")).error).toContain('alias in double quotes');
});

test('a long expression gets a short name', async () => {
  await db.run('create table t (id)');
  const { query } = await serve(db, { query: true });
  const { columns } = await query(`select *, * from (select length('${'x'.repeat(9000)}'))`);
  expect(columns.map(({ length }) => length)).toEqual([100, 100]);
});

test('two databases that differ only in what is hidden answer alike', async () => {
  const clients = [db, other].map((one) => async (sql, options) => {
    await one.run(sql);
    return serve(one, options);
  });
  await expectNoDifference('SQLite', clients);
});
