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

test('two databases that differ only in what is hidden answer alike', async () => {
  const clients = [db, other].map((one) => async (sql, options) => {
    await one.run(sql);
    return serve(one, options);
  });
  await expectNoDifference('SQLite', clients);
});
