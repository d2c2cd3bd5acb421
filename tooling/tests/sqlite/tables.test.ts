import { describe, expect, test } from 'vitest';
import { ROW, serve, upTo } from '../database/harness.fixture.ts';
import { sqliteDb } from './harness.fixture.ts';

const db = sqliteDb();

const MIXED = `null, 1, 1.0, -9223372036854775808, 9007199254740993, 9007199254740992.0, 0.1, 0.30000000000000004,
  1e999, -1e999, 5e-324, '', '1', 'a', 'A', 'é', 'a' || char(0) || 'b', cast(x'ff41' as text), x'', x'00', x'61'`;

describe.each(['UTF-8', 'UTF-16le'])('in %s', (encoding) => {
  test.each(['', 'integer', 'text collate nocase', 'real'])(
    'a column of mixed values, declared as "%s", pages completely',
    async (type) => {
      const values = MIXED.split(/,\s+/).flatMap((value, index) => [
        `(${index}, ${value})`,
        `(${-index - 1}, ${value})`,
      ]);
      await db.run(
        `pragma encoding = '${encoding}'; create table t (id, v ${type}); insert into t values ${values}`,
      );
      const { pages } = await serve(db);
      for (const [order, nulls] of [
        ['asc', 'last'],
        ['desc', 'first'],
      ]) {
        const found = (await pages(`/t/rows?order=v.${order}&limit=3&select=id`)).flatMap(
          ({ rows }) => rows,
        );
        expect(found).toEqual(
          await db.run(`select id from t order by v ${order} nulls ${nulls}, rowid ${order}`),
        );
      }
    },
  );

  test('values keep their own types and every digit, and names any letter', async () => {
    await db.run(`pragma encoding = '${encoding}'; create table "Bücher ""x""" ("Größe" text primary key, v) without rowid;
      insert into "Bücher ""x""" values ('a', 9007199254740993), ('b', 0.30000000000000004), ('c', x'00ff'), ('d', ''),
        ('e', 'a' || char(0) || 'é'), ('f', 1e999), ('g', x''), ('ö', -7)`);
    const { read, complete } = await serve(db);
    const table = encodeURIComponent('Bücher "x"');
    const values = (await read(`/${table}/rows`)).rows.map(({ v }) => v);
    expect(values).toEqual([
      '9007199254740993',
      0.30000000000000004,
      'AP8=',
      '',
      'a\0é',
      'Infinity',
      '',
      -7,
    ]);
    expect(await read(`/${table}/rows/%C3%B6`)).toEqual({ Größe: 'ö', v: -7 });
    expect(await complete(ROW, 'key', 'ö', { table: 'Bücher "x"' })).toEqual(['ö']);
  });
});

test('text that is not UTF-8 is shown, in a row and in a query', async () => {
  await db.run(
    "create table t (id integer primary key, v text); insert into t values (1, cast(x'ff41' as text))",
  );
  const { read, query } = await serve(db, { query: true });
  expect(await read('/t/rows/1')).toEqual({ id: 1, v: '�A' });
  expect((await query('select v from t')).rows).toEqual([['�A']]);
  expect((await query("select json_extract('{}', v) from t")).error).toMatch(/JSON path/);
});

test('keys and filters suit columns with no type, booleans and blobs', async () => {
  await db.run(`create table t (id primary key, ok boolean, word text, raw blob);
    insert into t values (1, 1, 'ÉA*', x'ff'), ('2', 0, 'éab', null), (null, 'true', null, null), (null, null, null, null);
    create table b (id blob primary key); insert into b values (x'00ff')`);
  const { read, ids, pages, complete } = await serve(db);
  expect([(await read('/t/rows/1')).id, (await read('/t/rows/2')).id]).toEqual([1, '2']);
  expect(await ids('/t/rows?ok=true')).toEqual([1, null]);
  expect(await ids('/t/rows?word=ilike.%C3%A9a*')).toEqual([1, '2']);
  expect(await ids('/t/rows?word=ilike.*%5C*')).toEqual([1]);
  expect(await ids('/t/rows?raw=%2Fw%3D%3D')).toEqual([1]);
  expect(await pages('/t/rows?limit=1')).toHaveLength(4);
  expect(await complete(ROW, 'key', '', { table: 'b' })).toEqual(['AP8=']);
  expect(await read('/b/rows/AP8%3D')).toEqual({ id: 'AP8=' });
});

test('a view, generated column or text index that could show a hidden column is left out', async () => {
  await db.run(`create table users (id integer primary key, name text, "Pass Word" text, n integer check (n in (1, 2)),
      hint as (substr([pass word], 1, 2)), twice as (n * 2) stored, again as (hint || 'x'));
    create virtual table search using fts5(name, "pass word", content = 'users');
    create view fine as select id, name, n * 2, count(*) /* "pass word" */ from users;
    create view star as select u.* from users u;
    create view quoted as select u.'PASS WORD' as x from main.USERS u;
    create view filtered as select id from users where \`pass word\` like 'a%';
    create view joined as select id from users natural join (select 'a' as x);
    create view made as select again as x from users;
    create view outer_view as select x from quoted;
    create view pages as select block from search_data;
    create table gone (id); create view broken as select id from gone; drop table gone`);
  const { read } = await serve(db);
  expect((await read('')).map(({ name }) => name)).toEqual(['fine', 'users']);
  expect((await read('/users')).columns.map(({ name }) => name)).toEqual([
    'id',
    'name',
    'n',
    'twice',
  ]);
});

test('an index on a hidden column does not order the rows of a query', async () => {
  await db.run(`create table users (id integer primary key, api_token text unique, bio text, notes text);
    insert into users (id, api_token) values (1, 'c'), (2, 'a'), (3, 'b')`);
  expect(await db.direct('select id from users')).toEqual([[2], [3], [1]]);
  const { query } = await serve(db, { query: true });
  expect((await query('select id from users')).rows).toEqual([[1], [2], [3]]);
});

test('a query takes names as SQLite does, and refuses what it would read differently', async () => {
  const long = 'How would you rate our service, on a scale from one to ten, this year?';
  await db.run(
    `create table Survey (Id integer, "${long}" integer, "true" text); insert into Survey values (1, 9, 'no')`,
  );
  const { query } = await serve(db, { query: true, hideColumns: ['true'] });
  expect(
    await query(`select ID, "${long}", count( * ), true as Yes, id is true from survey`),
  ).toEqual({
    columns: ['Id', long, 'count( * )', 'Yes', 'id is true'],
    rows: [[1, 9, 1, 1, 1]],
  });
  for (const sql of [
    'select 2 * id || 1 from survey',
    "select 'a' || id + 1 from survey",
    'select ~id + 1 from survey',
    "select id = 1 like '1' from survey",
    'select id = 1 not in (select 0) from survey',
    'select 1 union select 2 intersect select 2',
    'select 1 from survey a, survey b right join survey c on 1',
  ])
    expect((await query(sql)).error, sql).toContain('group them differently');
  expect((await query("select cast('2024-05-01' as date)")).error).toContain('Use date(x)');
});

test('a slow page is cancelled at the time-out, and the next is read', async () => {
  await db.run(
    `create view slow as select n from ${upTo(1e12)} where n = 2 or n < 0; create table t (id)`,
  );
  const { failure, ids } = await serve(db, { timeoutMs: 300 });
  const slow = failure('/slow/rows');
  expect(await ids('/t/rows')).toEqual([]);
  expect((await slow).message).toContain('time-out');
  expect(await ids('/t/rows')).toEqual([]);
});
