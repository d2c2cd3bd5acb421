import { triggerSql } from '@mcp-resources/postgres';
import pg from 'pg';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { ROW } from '../database/harness.fixture.ts';
import { asRole, RESET, serve } from './harness.fixture.ts';
import { PostgresServer } from './postgres-server.fixture.ts';

const database = await PostgresServer.start();
afterAll(() => database.stop());
beforeEach(async () => {
  await database.psql(`${RESET}; create table t (id int primary key); insert into t values (1);
    grant select on t to app_user; ${triggerSql(['t'])}`);
});

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n + 1);

/** `sent` counts the statements that hold some text. `before` runs ahead of each. */
function pooled(options = {}, before = async (_text: string) => {}) {
  const texts: string[] = [];
  const source = new pg.Pool({ connectionString: database.url, ...options });
  source.on('connect', (client) => {
    const query = client.query.bind(client);
    client.query = async (config) => {
      texts.push(config.text ?? config);
      await before(config.text ?? config);
      return query(config);
    };
  });
  onTestFinished(() => source.end());
  return { source, sent: (part: string) => texts.filter((text) => text.includes(part)).length };
}

async function inOpenTransaction(sql: string) {
  const client = new pg.Client(database.url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`begin; ${sql}`);
  return () => client.query('rollback');
}

test('a locked partition holds up neither the start, nor lists, other tables or subscriptions', async () => {
  await database.psql(`create table events (id int) partition by list (id);
    create table part partition of events default; create view seen as table events; ${triggerSql(['events'])}`);
  await inOpenTransaction('truncate part');
  const { read, search, listen } = await serve(pooled(), { live: true });

  expect(await read('')).toHaveLength(3);
  expect(await read('/t/rows/1')).toEqual({ id: 1 });
  expect(await search('events')).toContain('db://tables/events');
  expect((await listen('/events/rows')).accepted).toHaveLength(1);
});

test('100 first reads at once, of different tables, share one look at the catalogue', async () => {
  await database.psql(
    upTo(100)
      .map((n) => `create table t${n} as select ${n} as id`)
      .join(';'),
  );
  const db = pooled();
  const { ids } = await serve(db);
  const before = db.sent('fingerprint');

  expect((await Promise.all(upTo(100).map((n) => ids(`/t${n}/rows`)))).flat()).toEqual(upTo(100));
  expect(db.sent('fingerprint') - before).toBe(1);
});

test('2,000 row subscriptions at once take a few transactions, and a bad key fails alone', async () => {
  const db = pooled();
  const options = { as: asRole, live: true };
  const { as } = await serve(db, options);
  const { listen, read } = as('app_user');
  const before = db.sent('begin');

  const paths = upTo(2000).map((n) => `/t/rows/${n}`);
  const [listener, row] = await Promise.all([listen(...paths), read('/t/rows/1')]);
  expect([listener.accepted, row]).toEqual([paths, { id: 1 }]);
  expect(db.sent('begin') - before).toBeLessThan(10);

  const [, good] = await Promise.all([
    listen('/t/rows/x').catch(() => {}),
    listen('/t/rows/07000'),
  ]);
  await database.psql('insert into t values (2000), (7000)');
  await eventually(() =>
    expect([listener.heard, good.heard]).toEqual([['/t/rows/2000'], ['/t/rows/07000']]),
  );
});

test('a subscription starts, and is told, while slow reads fill the pool', async () => {
  await database.psql('create table locked (id int); grant select on locked to app_user');
  const unlock = await inOpenTransaction('lock table locked');
  const served = await serve(pooled({ max: 4 }), { as: asRole, live: true, timeoutMs: 60_000 });
  const { listen, ids } = served.as('app_user');
  const slow = Promise.all(upTo(20).map(() => ids('/locked/rows')));
  const waiting = () => database.psql('select count(*) from pg_locks where not granted');
  await eventually(async () => expect(await waiting()).toBe('2'));

  const { heard } = await listen('/t/rows/1');
  await database.psql('delete from t');
  await eventually(() => expect(heard).toEqual(['/t/rows/1']));
  await unlock();
  expect(await slow).toHaveLength(20);
});

test('a key is completed from the index, without a scan of the table', async () => {
  // The policy fails on a row in the middle, which a scan would come to.
  await database.psql(`insert into t select generate_series(2, 100000); analyze t;
    alter table t enable row level security; create policy trap on t using (1 / (id - 50000) is not null)`);
  const { complete } = (await serve(pooled(), { as: asRole })).as('app_user');
  expect(await complete(ROW, 'key', '99999', { table: 't' })).toEqual(['99999']);
});

test('a read is tried again if a column is dropped under it, every time that it can be', async () => {
  await database.psql('alter table t add a int, add b int, add c int');
  const doomed = ['a', 'b', 'c'];
  const db = pooled({}, async (text) => {
    if (!text.includes('to_json(t."id")')) return;
    // This gives up once the read holds the table's lock.
    const drop = `set lock_timeout = 100; alter table t drop ${doomed.shift()}`;
    await database.psql(drop).catch(() => {});
  });
  const { read, reported } = await serve(db);
  expect(await read('/t/rows/1')).toEqual({ id: 1, b: null, c: null });
  expect(reported).toEqual([]);
});
