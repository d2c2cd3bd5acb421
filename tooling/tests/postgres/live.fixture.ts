import { readFileSync } from 'node:fs';
import { triggerSql } from '@mcp-resources/postgres';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { TENANTS } from './access.fixture.ts';
import { asTenant, type Db, serve } from './harness.fixture.ts';
import { keysFor } from './values.fixture.ts';

const END = '/marker/rows';
const MARKER = `create table marker (n int); grant select on marker to public; ${triggerSql(['marker'])}`;
const BY_TENANT = { tenantColumn: 'tenant' };

export function liveSuite(db: Db) {
  /** What each listener hears of some SQL. A change to the marker shows that nothing more is to come. */
  async function heardOf(sql: string, ...listeners) {
    await db.run(sql);
    // Twice, since the checks of permission for two changes may finish in any order.
    for (const count of [1, 2]) {
      await db.run('insert into marker values (1)');
      await eventually(() => {
        for (const { heard } of listeners)
          expect(heard.filter((path) => path === END)).toHaveLength(count);
      });
    }
    return listeners.map(({ heard }) =>
      [...new Set(heard.splice(0))].filter((path) => path !== END).sort(),
    );
  }

  describe('a change', () => {
    test("reaches the row's subscribers and the table's lists", async () => {
      await db.run(`create table t (id int primary key, n int); ${MARKER}`);
      await db.run(triggerSql(['t']));
      await db.run(triggerSql(['t']));
      const { listen, reported } = await serve(db, { live: true });
      const [list, one, two] = ['/t/rows?n=gt.0', '/t/rows/1', '/public.t/rows/02?select=n'];
      const listener = await listen(list, one, two, END);

      for (const [sql, expected] of [
        ['insert into t values (1)', [list, one]],
        ['update t set n = 1', [list, one]],
        ['update t set id = 2', [list, one, two]],
        ['delete from t', [list, two]],
        ['delete from t', []],
        ['begin; insert into t values (1); rollback', []],
        ['insert into t select generate_series(3, 900)', [list, one, two]],
        ['truncate t', [list, one, two]],
        ['alter table t rename id to k; insert into t values (7)', [list, one, two]],
        ...['nonsense', 'null', '{"format":1,"table":"public.t","keyColumns":[],"keys":7}'].map(
          (payload) => [`notify mcp_resources, '${payload}'`, []],
        ),
      ])
        expect(await heardOf(sql, listener), sql).toEqual([expected.sort()]);
      expect(reported).toEqual([]);
    });

    test.each(keysFor(db))(
      'finds a key of type $type, however it is spelt',
      async ({ create, value, key }) => {
        await db.run(`${create}; ${MARKER} ${triggerSql(['t'])}`);
        const { listen } = await serve(db, { live: true });
        const listener = await listen(`/t/rows/${key},1`, `/t/rows/${key},2`, END);
        expect(await heardOf(`insert into t values (${value}, 1)`, listener)).toEqual([
          [`/t/rows/${key},1`],
        ]);
      },
    );

    test('is seen in a partition, and in a table with an odd name and no key', async () => {
      const odd = "it's $do$ \\ 100%";
      await db.run(`create table t (id int primary key) partition by list (id); create table part partition of t default;
        create table "${odd}" (n int); ${MARKER} ${triggerSql(['t', odd])}`);
      const { listen } = await serve(db, { live: true });
      const list = `/${encodeURIComponent(odd)}/rows`;
      const listener = await listen('/t/rows/1', '/t/rows/2', list, END);

      expect(await heardOf('insert into t values (1)', listener)).toEqual([['/t/rows/1']]);
      expect(await heardOf('insert into part values (2)', listener)).toEqual([['/t/rows/2']]);
      expect(await heardOf(`insert into "${odd}" values (1)`, listener)).toEqual([[list]]);
    });

    test('reaches only the tenants that it left or entered', async () => {
      await db.run(`${TENANTS}; ${MARKER} ${triggerSql(['orders'], BY_TENANT)}`);
      const { as } = await serve(db, {
        as: asTenant,
        shared: ['marker'],
        live: BY_TENANT,
        hideColumns: ['orders.tenant'],
      });
      const both = ['/orders/rows', '/orders/rows/1'];
      const listeners = await Promise.all(
        ['acme', 'globex', 'initech'].map((tenant) =>
          as(`app_user@${tenant}`).listen(...both, END),
        ),
      );

      for (const [sql, expected] of [
        ['update orders set total = 5 where id = 1', [both, [], []]],
        ["update orders set tenant = 'initech' where id = 1", [both, [], both]],
        ['delete from orders where id = 1', [[], [], both]],
        ["insert into orders values (1, null), (3, ''), (4, repeat('x', 9000))", [[], [], []]],
        ["insert into orders select generate_series(10, 2000), 'acme'", [both, [], []]],
        ['truncate orders', [both, both, []]],
        [`${triggerSql(['orders'])} insert into orders values (1, 'acme')`, [[], [], []]],
      ])
        expect(await heardOf(sql, ...listeners), sql).toEqual(expected);
    });

    test('needs SELECT, when subscribing and after', async () => {
      await db.run(`create table t (id int primary key, n int); create table u (id int primary key); ${MARKER}
        grant select (n) on t to app_user; ${triggerSql(['t', 'u'])}`);
      const { as, listen } = await serve(db, { as: asTenant, live: true, shared: ['*.*'] });
      const listener = await as('app_user@acme').listen(
        '/t/rows',
        '/t/rows/1',
        '/u/rows',
        '/u/rows/1',
        '/absent/rows',
        END,
      );

      expect(listener.accepted).toEqual(['/t/rows', END]);
      expect((await listen(END)).accepted).toEqual([]);
      expect(await heardOf('insert into t values (1)', listener)).toEqual([['/t/rows']]);
      expect(await heardOf('revoke all on t from app_user; delete from t', listener)).toEqual([[]]);
    });

    test('is kept quiet under row-level security with no tenant column', async () => {
      await db.run(
        `create table t (id int primary key); grant select on t to app_user; ${MARKER} ${triggerSql(['t'])}`,
      );
      const { as } = await serve(db, { as: asTenant, live: true, shared: ['*.*'] });
      const listener = await as('app_user@acme').listen('/t/rows', END);
      const sql = 'alter table t enable row level security; insert into t values (1); truncate t';
      expect(await heardOf(sql, listener)).toEqual([[]]);
    });

    test('is kept quiet in a partition that has row-level security of its own', async () => {
      await db.run(`create table t (id int) partition by list (id); create table part partition of t default;
        alter table part enable row level security; grant select on part to app_user; ${MARKER} ${triggerSql(['t'])}`);
      const { as } = await serve(db, {
        tables: ['part', 'marker'],
        shared: ['marker'],
        as: asTenant,
        live: true,
      });
      const listener = await as('app_user@acme').listen('/part/rows', END);
      expect(await heardOf('insert into t values (1)', listener)).toEqual([[]]);
    });
  });

  describe('a change that no trigger sees', () => {
    const PART = 'create table late partition of t default';
    const REMAKE = 'drop table t; create table t (id int primary key)';
    const INSERT = 'insert into t values (2)';

    beforeEach(() => {
      vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
      return () => void vi.useRealTimers();
    });
    const afterLooks = (assertion) =>
      eventually(() => {
        vi.advanceTimersByTime(10_000);
        assertion();
      });

    test.each([
      [['alter table t detach partition early']],
      [[`alter table t disable trigger user; ${INSERT}; alter table t enable trigger user`]],
      [[PART, 'insert into late values (7)', 'update late set id = 8', 'truncate late']],
      [[REMAKE, INSERT, 'delete from t', 'drop table t']],
    ])('is told by a slow look: %j', async (steps) => {
      await db.run(`create table t (id int primary key) partition by list (id); ${MARKER}
        create table early partition of t for values in (1, 2); ${triggerSql(['t'])}`);
      const { listen } = await serve(db, { live: true });
      const { heard } = await listen('/t/rows', END);

      for (const sql of steps) {
        await db.run(`${sql}; select pg_stat_force_next_flush()`);
        await afterLooks(() => expect(heard, sql).toContain('/t/rows'));
        expect(heard.splice(0)).not.toContain(END);
      }
    });

    test('is not mistaken for one that the triggers told', async () => {
      await db.run(`create table t (id int primary key); ${MARKER} ${triggerSql(['t'])}`);
      const { listen } = await serve(db, { live: true });
      const { heard } = await listen('/t/rows/1');
      const marker = await listen(END);
      await db.run(`${INSERT}; select pg_stat_force_next_flush()`);
      await db.run(triggerSql(['marker']));
      await afterLooks(() => expect(marker.heard).toContain(END));
      expect(heard).toEqual([]);
    });
  });

  describe('the triggers', () => {
    test('are asked for at the start, which also says what cannot be live', async () => {
      await db.run(`${TENANTS}; create view v as select 1 n; create table secured (id int);
        alter table secured enable row level security; ${triggerSql(['orders'])}`);
      const options = { as: asTenant, live: BY_TENANT };
      const { reported } = await serve(db, options);

      expect(reported).toEqual([
        expect.stringMatching(/^Not live: v\. Views/),
        expect.stringMatching(/^Not live: secured\. With row-level security/),
        expect.stringMatching(/^Not live: orders\. The triggers/),
      ]);
      await db.run(reported[2].split('run this:')[1]);
      expect((await serve(db, options)).reported).toEqual(reported.slice(0, 2));
    });

    test('are named as lacking where a table has gained a partition or a child', async () => {
      await db.run(
        `create table t (id int) partition by list (id); create table u (id int); ${triggerSql(['t', 'u'])}`,
      );
      const { listen, reported } = await serve(db, { live: true });
      await db.run('create table part partition of t default; create table child () inherits (u)');
      for (const path of ['/t/rows', '/u/rows', '/t/rows?id=1']) await listen(path);
      expect(reported).toEqual([
        expect.stringMatching(/^Not live: t\. The triggers are missing/),
        expect.stringMatching(/^Not live: u\. .*INHERITS/),
      ]);
    });

    test("are needed to listen, under subscriptions: 'live'", async () => {
      await db.run(`create table t (id int primary key); ${MARKER}`);
      const { listen } = await serve(db, { live: true, subscriptions: 'live' });
      expect((await listen('/t/rows', '/marker', END)).accepted).toEqual([END]);
    });

    test('are not put on a table with a foreign partition, whose writes they would break', async () => {
      await db.run(`create table t (id int) partition by list (id);
        create foreign data wrapper far; create server far foreign data wrapper far;
        create foreign table part partition of t default server far`);
      onTestFinished(() => db.run('drop foreign data wrapper far cascade'));

      await expect(db.run(triggerSql(['t']))).rejects.toThrow('has a foreign partition');
      expect((await serve(db, { live: true })).reported).toEqual([
        expect.stringMatching(/^Not live: t\. .*foreign partition/),
      ]);
    });

    test('are made by an owner who may not create in public, beside those of another', async () => {
      await db.run(`create schema sales authorization app_user; create table sales.t (id int primary key);
        alter table sales.t owner to app_user; create table u (id int); alter table u owner to clerk; ${MARKER}`);
      const runAs = (role, sql) => db.run(`select set_config('role', '${role}', true); ${sql}`);
      await runAs('app_user', triggerSql(['sales.t']));
      const { listen } = await serve(db, { tables: ['sales.t', 'marker'], live: true });
      const listener = await listen('/sales.t/rows/1', END);
      const sql = 'insert into sales.t values (1)';
      expect(await heardOf(sql, listener)).toEqual([['/sales.t/rows/1']]);

      await runAs('app_user', triggerSql(['sales.t'], { undo: true }));
      expect(await db.run("select from pg_proc where proname ~ '^mcp'")).toHaveLength(1);
      await expect(runAs('app_user', triggerSql(['u']))).rejects.toThrow('permission denied');
      await expect(runAs('clerk', triggerSql(['u']))).rejects.toThrow('may not create one');
    });

    test('of format 1 still tell of a change, and can be replaced and undone', async () => {
      const released = readFileSync(new URL('released-triggers.sql', import.meta.url), 'utf8');
      await db.run(
        `${TENANTS}; create table marker (n int); grant select on marker to public; ${released}`,
      );
      const { as, reported } = await serve(db, {
        as: asTenant,
        shared: ['marker'],
        live: BY_TENANT,
      });
      const listener = await as('app_user@acme').listen('/orders/rows/1', '/orders/rows/2', END);
      const sql = 'update orders set total = 0';

      expect(await heardOf(sql, listener)).toEqual([['/orders/rows/1']]);
      await db.run(triggerSql(['orders'], BY_TENANT));
      expect(await heardOf(sql, listener)).toEqual([['/orders/rows/1']]);
      expect(reported).toEqual([]);
      await db.run(triggerSql(['public.*'], { undo: true }));
      expect(await db.run("select from pg_proc where proname ~ '^mcp'")).toEqual([]);
    });

    test('break no write after a migration, and can be undone', async () => {
      await db.run(`${TENANTS}; create table t (n int); ${triggerSql(['orders', 't'], BY_TENANT)}`);
      await db.run(
        'alter table orders drop id, drop tenant cascade; update orders set total = 1; truncate orders',
      );
      const left = async () =>
        (
          await db.run(
            `select tgname from pg_trigger where tgname ~ '^mcp' union all select proname from pg_proc where proname ~ '^mcp'`,
          )
        ).length;

      await db.run(triggerSql(['orders'], { undo: true }));
      expect(await left()).toBe(5);
      await db.run(triggerSql(['orders', 't'], { undo: true }).repeat(2));
      expect(await left()).toBe(0);
      await expect(db.run(triggerSql(['absent']))).rejects.toThrow('There is no table absent');
    });
  });
}
