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

const MIXED = `create table i (id integer, x); insert into i values (1, 'i1'), (2, 'i2'), ('a', 'i3');
  create table t (y, id text collate nocase); insert into t values ('t1', '1'), ('t2', '3'), ('t3', 'A')`;

test('using compares and merges as in SQLite, whatever the joins and affinities', async () => {
  await db.run(MIXED);
  const { query } = await serve(db, { query: true });
  const tables = ['i', 't', '(select id + 0 as id from t)'];
  const steps = (alias: string) =>
    ['left', 'right', 'full'].flatMap((kind) =>
      tables.map((table) => `${kind} join ${table} ${alias} using (id)`),
    );
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  for (const first of tables)
    for (const second of steps('b'))
      for (const third of steps('c')) {
        const sql = `select id, id = '1', a.id, b.id, c.* from ${first} a ${second} ${third}`;
        expect(sorted((await query(sql)).rows), sql).toEqual(sorted(await db.direct(sql)));
      }
});

test.each([
  ['select i.* from i right join t using (id)', 'Name its columns'],
  ['select t.* from i natural join t full join i c using (id)', 'Name its columns'],
  ['select * from i a join (i b natural join t) on 1', 'Join with on'],
  ['select * from i a join (t join (select 1 n) on 1) using (id)', 'Join with on'],
  ['select j.* from (i join t on 1) j', 'Write a subquery'],
])('%s, for which SQLite has rules of its own, is refused', async (sql, advice) => {
  await db.run(MIXED);
  const { query } = await serve(db, { query: true });
  expect((await query(sql)).error).toContain(advice);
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
