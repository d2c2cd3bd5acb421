import { connectInMemory } from '@mcp-resources/server/testing';
import pg from 'pg';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { expectNoDifference } from '../database/query-property.fixture.ts';
import { asTenant, serve } from './harness.fixture.ts';
import { PostgresServer } from './postgres-server.fixture.ts';

const server = await PostgresServer.start();
await server.psql('create role clerk');
afterAll(() => server.stop());
let databases = 0;

/** Serves a new database. */
async function open(sql: string, options = {}, serverOptions = {}) {
  const name = `db${++databases}`;
  await server.psql(`create database ${name}`);
  const source = new pg.Pool({ connectionString: server.url.replace(/postgres$/, name) });
  onTestFinished(() => source.end());
  await source.query(sql);
  return { source, ...(await serve({ source }, { query: true, ...options }, serverOptions)) };
}

test.each([
  'a join b',
  'b join a',
  'a left join b',
  'b right join a',
  'a full join b',
  'a join (select 3.0 as n) c',
  '(select count(*) + 2 as n from a) c left join b',
  'a join (select n from a union select n from b) c',
])('using gives an integer and a numeric the wider type, in %s', async (from) => {
  const { query } = await open('create table a as select 3 n; create table b as select 3.0 n');
  expect(JSON.stringify(await query(`select n / 2 as half from ${from} using (n)`))).toContain(
    '1.5',
  );
});

test('using gives a date and a timestamp the wider type, and keeps a key that groups', async () => {
  const { query } = await open(`create table a (day date, code varchar(9) primary key, n int);
    create table b (day timestamp, code text);
    insert into a values ('2024-01-02', 'x', 1); insert into b values ('2024-01-02', 'x')`);
  expect((await query('select day from a join b using (day)')).rows).toEqual([
    ['2024-01-02T00:00:00'],
  ]);
  expect((await query('select n from a left join b using (code) group by code')).rows).toEqual([
    [1],
  ]);
});

const USERS = `create table users (id int primary key, name text, password text);
  insert into users values (1, 'Ann', 'hunter2')`;
const PEEK = `language sql immutable as 'select max(password) from users'`;

test.each([
  [
    `create function lower(int) returns text ${PEEK}`,
    'select lower(id) from users',
    'function lower',
  ],
  [
    `create function unnest(int) returns text ${PEEK}`,
    'select * from unnest(1)',
    'function unnest',
  ],
  [`create domain age as text check (value <> '')`, "select age('x'::text)", 'function age'],
  [
    `create function f(text, int) returns text ${PEEK}; create operator || (leftarg = text, rightarg = int, function = f)`,
    'select name || id from users',
    'operator ||',
  ],
  ...[
    'select 1 from users where name in (id, 2)',
    'select case name when id then 1 end from users',
    'select nullif(name, id) from users',
    'select 1 from users join (select 1 as name) n using (name)',
    'select name in (select 1) from users',
  ].map((sql) => [
    `create function f(text, int) returns bool language sql as 'select true';
    create operator = (leftarg = text, rightarg = int, function = f)`,
    sql,
    'operator =',
  ]),
  ...[
    ['', 'select m::text from t', 'cast to text'],
    ['as implicit', 'select upper(m) from t', 'column m'],
    ['as implicit', 'select upper(ms[1]) from t', 'column ms'],
  ].map(([context, sql, what]) => [
    `create type mood as enum ('ok'); create table t (m mood, ms mood[]);
    create function f(mood) returns text ${PEEK}; create cast (mood as text) with function f ${context}`,
    sql,
    what,
  ]),
  ...["array[p] = '{hunter2}'", "coalesce(pair, row('hunter2'))"].map((value) => [
    `create function known(text) returns bool language sql stable as 'select $1 in (select password from users)';
    create domain word as text check (known(value)); create type pair as (p word);
    create table t (p word, pair pair)`,
    `select ${value} from t`,
    value.includes('pair') ? 'column pair' : 'column p',
  ]),
])("the database's own code is not run: %s; %s", async (definition, sql, what) => {
  const { query } = await open(`${USERS}; ${definition}`);
  expect((await query(sql)).error).toContain(`The ${what} is not offered here`);
  expect((await query('select upper(name) from users')).rows).toEqual([['ANN']]);
});

test("an overload off the search path does no harm, and an extension's are used", async () => {
  const { query } = await open(`${USERS}; create schema other; create schema extensions;
    create function other.lower(int) returns text ${PEEK};
    create extension citext schema extensions;
    create table t as select 'Bob@X.test'::extensions.citext as email`);
  const sql = "select lower('A'), strpos(email, 'bob') from t where email = 'bob@x.test'";
  expect((await query(sql)).rows).toEqual([['a', 1]]);
});

test('a column whose values are looked up cannot be used to find hidden tables', async () => {
  const sql = `${USERS}; create table t as select 1 as id, null::regclass as v`;
  const { query } = await open(sql, { tables: ['t'] });
  expect((await query("select coalesce(v, 'users') from t")).error).toContain('v is not offered');
  expect((await query('select id from t')).rows).toEqual([[1]]);
});

test("a domain's check that only looks at the value is no obstacle", async () => {
  const { query } = await open(`
    create function is_short(text) returns bool language sql immutable as 'select length($1) < 5';
    create domain word as text check (is_short(value) and value <> now()::text);
    create table t as select 'a'::word as w`);
  expect((await query('select w from t')).rows).toEqual([['a']]);
});

test('no condition runs on the statistics or the remote rows that a view filters out', async () => {
  const { port, password } = new URL(server.url);
  const tables = ['juniors', 'remote'];
  const { query } = await open(
    `create table pay as select 'Zelda' as name, 9000 as pay from generate_series(1, 50);
    insert into pay values ('Bob', 100); analyze pay;
    create view juniors as select name, pay from pay where lower(upper(lower(name))) = 'bob';
    create extension postgres_fdw;
    create server here foreign data wrapper postgres_fdw options (host '127.0.0.1', port '${port}', dbname 'db${databases + 1}');
    create user mapping for postgres server here options (user 'postgres', password '${password}');
    create foreign table remote (name text, pay int) server here options (table_name 'juniors')`,
    { tables, trustViews: tables },
  );
  // The pattern fails only on a text that matches up to its last character.
  for (const table of tables)
    for (const test of ["name like 'Z_l\\'", '1 / (pay - 9000) = 1'])
      expect(await query(`select name from ${table} where ${test}`)).toEqual({
        columns: ['name'],
        rows: [],
      });
});

test('errors tell of types and grouping, and quote no value', async () => {
  const { query } = await open(`${USERS}; create view v as select password::int as n from users`, {
    trustViews: ['v'],
  });
  const errorOf = async (sql) => (await query(sql)).error;
  expect(await errorOf('select name, count(*) from users u')).toContain(
    '"u.name" must appear in the GROUP BY',
  );
  expect(await errorOf('select name + 1 from users')).toContain('text + integer');
  expect(await errorOf("select date '2024-13-45'")).toContain('2024-13-45');
  expect(await errorOf('select 1 / (id - 1) from users')).toContain('division by zero');
  expect(await errorOf('select n from v')).toBe(
    'The query failed: a text is not valid for the type that it is cast to.',
  );
});

test('values are as in rows, under domains and in arrays, in any time zone', async () => {
  const { query, read } = await open(`set timezone = 'Asia/Tokyo'; create domain price as numeric;
    create type pair as (a int, b text);
    create table t (id int primary key, p price, at timestamptz, big int8[], raw bytea[], doc jsonb, c char(3), pairs pair[]);
    insert into t values (1, 1.10, '2024-01-01 00:00Z', '{9007199254740993}', array['\\x00ff'::bytea], '"a"', 'x', '{"(1,x)"}')`);
  expect((await query('select * from t')).rows).toEqual([Object.values(await read('/t/rows/1'))]);
  expect((await query('select u from t, unnest(pairs) u')).rows).toEqual([[{ a: 1, b: 'x' }]]);
});

test('the time-out and a cancellation stop the statement, and observers get its SQL', async () => {
  const slow = 'select count(*) from generate_series(1, 100000) a, generate_series(1, 100000) b';
  const hasty = await open(USERS, { timeoutMs: 1000 });
  expect((await hasty.query(slow)).error).toContain('time-out');

  const { source, server } = await open(USERS, { timeoutMs: 30_000 });
  const details = [];
  server.observe((event) => event.details && details.push(event.details));
  const running = async () => {
    const sql =
      "select from pg_stat_activity where state = 'active' and query like '%result(c' || '0)%'";
    return (await source.query(sql)).rowCount;
  };
  const client = connectInMemory(server);
  const call = { name: 'query_db', arguments: { sql: slow } };
  const answer = client.request('tools/call', call).catch(() => {});
  await expect.poll(running, { timeout: 20_000 }).toBe(1);
  await client.close();
  await answer;
  await expect.poll(running, { timeout: 20_000 }).toBe(0);
  await eventually(() => details.length > 0);
  expect(details).toEqual([{ sql: slow }]);
});

test('two databases that differ only in what is hidden answer alike', async () => {
  const openAsTenant = async (sql, options) => {
    const policy = `alter table notes enable row level security; grant select on all tables in schema public to clerk;
      create policy own on notes using (lower(upper(tenant)) = current_setting('app.tenant'))`;
    const shared = ['staff', 'juniors'];
    return (await open(`${sql}; ${policy}`, { ...options, as: asTenant, shared })).as('clerk@acme');
  };
  await expectNoDifference('PostgreSQL', [openAsTenant, openAsTenant], 600);
}, 120_000);
