// Databases as people have them: in another zone or encoding, with extensions, of a later version, on a standby.
import { once } from 'node:events';
import { postgres, triggerSql } from '@mcp-resources/postgres';
import pg from 'pg';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { asRole, RESET, serve } from './harness.fixture.ts';
import { PostgresServer } from './postgres-server.fixture.ts';

const database = await PostgresServer.start();
afterAll(() => database.stop());
beforeEach(async () => void (await database.psql(RESET)));

function pooled(connectionString = database.url) {
  const source = new pg.Pool({ connectionString });
  onTestFinished(() => source.end());
  return { source };
}

async function another(options) {
  const server = await PostgresServer.start(options);
  onTestFinished(() => server.stop());
  return server;
}

/** Gives its URL. */
async function createDatabase(name: string, options: string, sql: string) {
  await database.psql(`create database ${name} ${options}`);
  const url = database.url.replace(/postgres$/, name);
  await database.psql(sql, url);
  return url;
}

test('a view works out dates as psql does, and times are written in UTC', async () => {
  const url = await createDatabase(
    'tokyo',
    '',
    `alter database tokyo set timezone = 'Asia/Tokyo'; alter database tokyo set datestyle = 'ISO, DMY';
    create table t (id int primary key, at timestamptz, typed text);
    insert into t values (1, '2024-03-01 08:00+09', '01/02/2024');
    create view days as select id, at, at::date as day, typed::date from t`,
  );
  const { read, ids } = await serve(pooled(url));

  expect(await database.psql('select day, typed from days', url)).toBe('2024-03-01|2024-02-01');
  expect((await read('/days/rows')).rows).toEqual([
    { id: 1, at: '2024-02-29T23:00:00+00:00', day: '2024-03-01', typed: '2024-02-01' },
  ]);
  for (const at of ['2024-02-29T23:00', '2024-03-01T08:00+09', 'lt.2024-03-01', 'ilike.*02-29*'])
    expect(await ids(`/t/rows?at=${at}`), at).toEqual([1]);
});

describe.each([
  ['may', 'grant usage on schema sales to app_user'],
  ['may not', ''],
])('in a schema off the search path that the role %s use', (_, grant) => {
  async function served() {
    await database.psql(`create schema sales; create extension citext schema sales; create extension ltree schema sales;
      create table sales.other (); create domain mail as sales.citext;
      create table people (email sales.citext primary key, second mail);
      insert into people values ('a@x.test', null), ('Bob@X.test', 'Rob@X.test'), ('c@x.test', 'a'), ('D@x.test', null);
      create table nodes (path sales.ltree primary key); insert into nodes values ('a.b'), ('a'), ('b');
      grant select on people, nodes to app_user; ${triggerSql(['people'])} ${grant}`);
    return (await serve(pooled(), { as: asRole, live: true })).as('app_user');
  }
  const firsts = (pages) => pages.map(({ rows }) => Object.values(rows[0])[0]);

  test('citext ignores case', async () => {
    const { read, pages, listen } = await served();
    for (const filter of ['email=bob@x.test', 'email=in.(BOB@x.test,z)', 'second=rob@x.test'])
      expect((await read(`/people/rows?${filter}`)).rows, filter).toHaveLength(1);
    expect((await read('/people/rows?second=neq.A')).rows).toHaveLength(1);
    expect(await read('/people/rows/bob@x.test')).toMatchObject({ email: 'Bob@X.test' });
    for (const [order, initials] of Object.entries({ email: 'aBcD', second: 'cBaD' })) {
      const emails = firsts(await pages(`/people/rows?limit=1&order=${order}`));
      expect(emails.map(([initial]) => initial).join('')).toBe(initials);
    }

    const { heard } = await listen('/people/rows/bob@x.test');
    await database.psql('delete from people');
    await eventually(() => expect(heard).toHaveLength(1));
  });

  test('ltree is a key', async () => {
    const { read, pages } = await served();
    expect(await read('/nodes/rows/a.b')).toEqual({ path: 'a.b' });
    expect(firsts(await pages('/nodes/rows?limit=1'))).toEqual(['a', 'a.b', 'b']);
    expect((await read('')).map(({ name }) => name)).toEqual(['nodes', 'people']);
  });
});

test('a stray byte in SQL_ASCII spoils only itself, and never a cursor', async () => {
  const url = await createDatabase(
    'bytes',
    "encoding 'SQL_ASCII' template template0",
    String.raw`create table t (id int primary key, name text); comment on table t is E'caf\xe9';
    insert into t values (1, E'caf\xe9'), (2, E'caf\xc3\xa9'), (3, 'x' || repeat(E'\xc3\xa9', 20000))`,
  );
  const { read, failure, ids } = await serve(pooled(url));
  const { rows } = await read('/t/rows');
  expect(rows.map(({ name }) => name.cut ?? name)).toEqual(['caf\ufffd', 'café', true]);
  expect(await ids('/t/rows?name=café')).toEqual([2]);
  expect((await failure('/t/rows?order=name')).message).toContain('not valid text');
});

// The folder with the programs of PostgreSQL 18 or later.
const bin = process.env.POSTGRES_18_BIN;

test.runIf(bin)('nulls under a not null that is not valid are paged', async () => {
  const later = await another({ bin });
  await later.psql(`create table t (id int primary key, n int);
    insert into t values (1, 1), (2, null), (3, 3), (4, null), (5, 2);
    alter table t add constraint c not null n not valid;
    create table v (pin text, loud text generated always as (upper(pin)) virtual, id int)`);
  const { pages, read } = await serve(pooled(later.url), { hideColumns: ['v.pin'] });

  for (const [order, ids] of Object.entries({ n: [1, 5, 3, 2, 4], 'n.desc': [4, 2, 3, 5, 1] })) {
    const all = await pages(`/t/rows?order=${order}&limit=1`);
    expect(all.map(({ rows }) => rows[0].id)).toEqual(ids);
  }
  expect((await read('/v')).columns).toMatchObject([{ name: 'id' }]);
});

describe('a standby', () => {
  const files = { 'postgresql.conf': 'max_standby_streaming_delay = 0' };

  test('cannot listen, which the start finds, unless live.pool leads to the primary', async () => {
    await database.psql(`create table t (id int primary key); ${triggerSql(['t'])}`);
    const replica = await another({ primary: database });
    const standby = pooled(replica.url);
    await expect(postgres(standby.source, { live: true })).rejects.toThrow(/standby.*live\.pool/);

    const { listen } = await serve(standby, { live: { pool: pooled().source } });
    const { heard } = await listen('/t/rows/1');
    await replica.psql('select pg_wal_replay_pause()');
    await database.psql('insert into t values (1)');

    // Nobody is told of a change that cannot be read yet.
    await once(standby.source, 'release');
    expect(heard).toEqual([]);
    await replica.psql('select pg_wal_replay_resume()');
    await eventually(() => expect(heard).toEqual(['/t/rows/1']));
  });

  test('that cancels a read for its recovery is asked again', async () => {
    await database.psql(`create table t as select 60 as seconds;
      create view slow as select seconds, pg_sleep(seconds)::text from t`);
    const standby = await another({ primary: database, files });
    const reading = (await serve(pooled(standby.url))).read('/slow/rows?select=seconds');
    const sleepers = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'";
    await eventually(async () => expect(await standby.psql(sleepers)).toBe('1'));

    await database.psql('begin; lock table t; update t set seconds = 0; commit');
    expect((await reading).rows).toEqual([{ seconds: 0 }]);
  });
});

test('live.pool must lead to the same database', async () => {
  const other = pooled(await createDatabase('elsewhere', '', ''));
  await expect(postgres(pooled().source, { live: { pool: other.source } })).rejects.toThrow(
    'a test notification did not arrive',
  );
});
