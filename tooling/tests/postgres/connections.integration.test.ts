import { once } from 'node:events';
import { postgres, triggerSql } from '@mcp-resources/postgres';
import { memoryBackplane } from '@mcp-resources/server/backplane';
import { connectInMemory } from '@mcp-resources/server/testing';
import pg from 'pg';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { officialClient } from '../http/official-clients.fixture.ts';
import { RESET, serve } from './harness.fixture.ts';
import { PASSWORD, PostgresServer } from './postgres-server.fixture.ts';

const database = await PostgresServer.start();
const owner = new pg.Client(database.url);
await owner.connect();
afterAll(async () => {
  await owner.end();
  await database.stop();
});

const run = async (sql: string) => (await owner.query(sql)).rows;
const sessions = (query: string) =>
  run(`select pid from pg_stat_activity where query ~ '${query}' and pid <> pg_backend_pid()`);
const sleepers = () => run(`select pid from pg_stat_activity where wait_event = 'PgSleep'`);

beforeEach(async () => {
  await run(`${RESET}; create table t (id int primary key, tenant text); insert into t values (1);
    create view slow as select pg_sleep(600)::text; ${triggerSql(['t'])}`);
});

function pooled(options = {}) {
  const source = new pg.Pool({ connectionString: database.url, ...options });
  onTestFinished(() => source.end());
  return { source, run };
}

test('a statement ends at its time-out', async () => {
  const { failure, read } = await serve(pooled({ max: 1 }), { timeoutMs: 1500 });
  expect((await failure('/slow/rows')).message).toContain('time-out');
  expect(await read('/t/rows/1')).toMatchObject({ id: 1 });
});

test('a statement is cancelled with its request, even when the pool is full', async () => {
  const { server, read, reported } = await serve(pooled({ max: 1 }), { timeoutMs: 600_000 });
  const client = await officialClient('modern', connectInMemory(server));
  const controller = new AbortController();
  const reads = [1, 2].map(() =>
    client.readResource({ uri: 'db://tables/slow/rows' }, { signal: controller.signal }),
  );
  await eventually(async () => expect(await sleepers()).toHaveLength(1));

  controller.abort();
  await Promise.allSettled(reads);
  await eventually(async () => expect(await sleepers()).toEqual([]));
  expect(await read('/t/rows/1')).toMatchObject({ id: 1 });
  expect(reported).toEqual([]);
});

test('a migration that comes while a table is looked up is not missed for good', async () => {
  const db = pooled({ max: 1 });
  const { read } = await serve(db);
  const client = await db.source.connect();
  const query = client.query.bind(client);
  client.query = async (config) => {
    const result = await query(config);
    if (config.text?.includes('fingerprint')) await run('alter table t add if not exists n int');
    return result;
  };
  client.release();

  expect(await read('/t/rows/1')).toEqual({ id: 1, tenant: null });
  expect(await read('/t/rows/1')).toEqual({ id: 1, tenant: null, n: null });
});

test('a request does not wait for ever for a connection', async () => {
  const db = pooled({ max: 1 });
  const { failure, read } = await serve(db, { timeoutMs: 1500 });
  const taken = await db.source.connect();
  expect(await failure('/t/rows')).toEqual({
    code: -31002,
    message: expect.stringContaining('is busy'),
  });
  taken.release();
  expect(await read('/t/rows/1')).toMatchObject({ id: 1 });
});

test('a connection that is lost in a query fails only that query', async () => {
  const { failure, read } = await serve(pooled({ max: 1 }));
  const failing = failure('/slow/rows');
  await eventually(async () => run(`select pg_terminate_backend(${(await sleepers())[0].pid})`));
  expect(await failing).toMatchObject({ code: -31002 });
  expect(await read('/t/rows/1')).toMatchObject({ id: 1 });
});

test('one connection listens, and only while someone subscribes', async () => {
  const [db, direct] = [pooled({ max: 1 }), pooled()];
  const { listen } = await serve(db, { tables: ['t'], live: { pool: direct.source } });
  expect(await sessions('^listen')).toEqual([]);

  const listeners = await Promise.all([listen('/t/rows', '/t/rows/1'), listen('/t/rows/2')]);
  expect(await sessions('^listen')).toHaveLength(1);
  for (const { close } of listeners) await close();
  await eventually(async () => expect(await sessions('^listen')).toEqual([]));
  expect(direct.source.totalCount).toBe(0);
});

test('a change is not lost when permission cannot be checked for a while', async () => {
  await run('grant select on t to app_user');
  const db = pooled({ max: 2 });
  const options = { tables: ['t'], as: () => ({ role: 'app_user' }), live: true, timeoutMs: 1500 };
  const { as, reported } = await serve(db, options);
  const { heard } = await as('ana').listen('/t/rows/1');

  const taken = await db.source.connect();
  await run('delete from t');
  await eventually(() => expect(reported).not.toEqual([])).finally(taken.release);
  await eventually(() => expect(heard).toEqual(['/t/rows/1']));
  expect(reported).toEqual([expect.stringContaining('The database is busy')]);
});

test('each replica tells its own subscribers, once', async () => {
  const backplane = memoryBackplane();
  const replica = () => serve(pooled(), { live: true }, { backplane });
  const replicas = [await replica(), await replica()];
  const listeners = await Promise.all(
    replicas.map(({ listen }) => listen('/t/rows/1', '/t/rows/2')),
  );

  await run('delete from t');
  await run('insert into t values (2)');
  for (const { heard } of listeners)
    await eventually(() => expect(heard).toEqual(['/t/rows/1', '/t/rows/2']));
});

test('a payload holds keys and tenants only, and stays small however many rows change', async () => {
  await run(
    `alter table t add secret text default 'hunter2'; ${triggerSql(['t'], { tenantColumn: 'tenant' })}`,
  );
  const payloads: string[] = [];
  owner.on('notification', ({ payload }) => payloads.push(payload));
  await run('listen mcp_resources');
  onTestFinished(() => run('unlisten *'));

  await Promise.all([
    once(owner, 'notification'),
    database.psql("update t set tenant = 'a' where id = 1"),
  ]);
  await database.psql(`insert into t select n, n % 2 from generate_series(2, 100001) n`);
  await eventually(() => expect(payloads).toHaveLength(4));
  const header = {
    format: 1,
    table: 'public.t',
    secured: false,
    keyColumns: ['id'],
    tenantColumn: 'tenant',
  };
  expect(new Set(payloads.map((payload) => JSON.parse(payload)))).toEqual(
    new Set([
      { ...header, tenant: null, keys: [['1']] },
      { ...header, tenant: 'a', keys: [['1']] },
      { ...header, tenant: '0', keys: null },
      { ...header, tenant: '1', keys: null },
    ]),
  );
});

test.each(['token', 'session_key'])('a payload holds no key named %s', async (name) => {
  await run(`create table sessions (${name} text primary key); ${triggerSql(['sessions'])}`);
  onTestFinished(() => run('drop table sessions'));
  await run('listen mcp_resources');
  onTestFinished(() => run('unlisten *'));
  const [[{ payload }]] = await Promise.all([
    once(owner, 'notification'),
    database.psql("insert into sessions values ('hunter2')"),
  ]);
  expect(JSON.parse(payload)).toMatchObject({ table: 'public.sessions', keys: null });
});

test('a table that logical replication writes to is named as not live', async () => {
  await database.psql(`create subscription s connection 'dbname=none' publication p with (connect = false, slot_name = none);
    insert into pg_subscription_rel select oid, 't'::regclass, 'r' from pg_subscription`);
  onTestFinished(() => database.psql('drop subscription s'));
  const { reported } = await serve(pooled(), { tables: ['t'], live: true });
  expect(reported).toEqual([expect.stringMatching(/^Not live: t\. .*logical replication/)]);
});

test("a pool's user with no rights of its own serves those of its roles", async () => {
  await run(`drop role if exists gateway; create role gateway login noinherit password '${PASSWORD}' in role app_user;
    revoke usage on schema public from public; grant usage on schema public to app_user; grant select on t to app_user`);
  const db = pooled({ connectionString: database.url.replace('//postgres:', '//gateway:') });
  const served = await serve(db, { tables: ['t'], as: () => ({ role: 'app_user' }), live: true });
  const { read, listen } = served.as('ana');

  expect(await read('/t/rows/1')).toMatchObject({ id: 1 });
  const { heard } = await listen('/t/rows/1');
  await run('delete from t');
  await eventually(() => expect(heard).toEqual(['/t/rows/1']));
  expect(served.reported).toEqual([]);
});

test('the start says what is wrong, without the password', async () => {
  const { source } = pooled({ connectionString: database.url.replace(PASSWORD, 'mistyped') });
  await expect(postgres(source)).rejects.toMatchObject({
    message: 'Cannot reach the database: password authentication failed for user "postgres"',
    code: 'DATABASE_REFUSED',
  });
  await expect(postgres(pooled({ max: 1 }).source, { live: true })).rejects.toThrow('max of 2');
  for (const other of [owner, database.url])
    await expect(postgres(other)).rejects.toThrow('takes a Pool');
});
