import { describe, expect, test } from 'vitest';
import { ROW } from '../database/harness.fixture.ts';
import { asRole, asTenant, type Db, serve } from './harness.fixture.ts';

export const TENANTS = `
  create table orders (id int primary key, tenant text, total int);
  insert into orders values (1, 'acme', 10), (2, 'globex', 20);
  alter table orders enable row level security;
  create policy own on orders using (tenant = current_setting('app.tenant'));
  grant select on orders to app_user;
  analyze orders`;

const DERIVED = `
  create table users (id int, name text, email text, loud text generated always as (upper(email)) stored,
    next int generated always as (id + 1) stored) partition by list (id);
  create table part partition of users default;
  insert into users values (1, 'ana', 'hunter1');
  create view names as select id, upper(name) as name from users;
  create schema sales;
  create view sales.renamed as select email as address from users;
  create function peek(text, text) returns text stable language sql as 'select min(email) from users';
  create operator @# (leftarg = text, rightarg = text, function = peek);
  create aggregate emails(text) (sfunc = peek, stype = text);
  create function first_email() returns text language sql as 'select min(email) from users'`;

export function accessSuite(db: Db) {
  describe('what is hidden', () => {
    test('stays so in the trusted views that pass it on', async () => {
      await db.run(`create table users (id int, email text); insert into users values (1, 'hunter1');
        create table shops (id int, email text); insert into shops values (1, 'info');
        create view active as select * from users; create materialized view kept as select * from active;
        create view contacts as select id, shops.email from users join shops using (id)`);
      const { read } = await serve(db, {
        hideColumns: ['users.email'],
        trustViews: ['active', 'public.kept'],
      });

      expect((await read('/active/rows')).rows).toEqual([{ id: 1 }]);
      expect((await read('/kept/rows')).rows).toEqual([{ id: 1 }]);
      expect((await read('/contacts/rows')).rows).toEqual([{ id: 1, email: 'info' }]);
    });

    test.each([
      ['renames it', 'view v as select id, email as address from users'],
      ['computes from it', 'view v as select upper(email) as name from users'],
      ['passes it on and copies it', 'view v as select *, email as copy from users'],
      ['filters by it', "view v as select id from users where email like 'h%'"],
      ['takes the whole row', 'view v as select id, to_json(users) from users'],
      ['takes a joined row', 'view v as select to_json(j) from (users cross join pi()) j'],
      ['stores it', 'materialized view v as select email as address from users'],
      ['gets it from a view', 'view v as select address from sales.renamed'],
      ['counts what a view finds by it', 'view v as select count(*) from sales.renamed'],
      ['gets it from a partition', 'view v as select email as address from part'],
      ['gets it from a generated column', 'view v as select loud from users'],
      ['gets it from a function', 'view v as select first_email()'],
      ['takes the whole table', "view v as select table_to_xml('users', true, false, '')"],
      ['runs SQL from a string', "view v as select query_to_xml('table users', true, false, '')"],
      ['gets it from an operator', 'view v as select id::text @# name from users'],
      ['gets it from an aggregate', 'view v as select emails(name) from users'],
    ])('takes with it a view that %s, and says so', async (_, view) => {
      await db.run(`${DERIVED}; create ${view}`);
      const { read, failure, reported } = await serve(db, { hideColumns: ['users.email'] });
      expect(reported).toEqual([expect.stringMatching(/public\.v is left out.*trustViews/)]);
      expect((await failure('/v/rows')).message).toMatch(/not found. The tables are: names, users/);
      expect((await read('/names/rows')).rows).toEqual([{ id: 1, name: 'ANA' }]);
      expect(reported).toHaveLength(1);
    });

    test('takes with it a generated column, and the columns named in a trusted view', async () => {
      await db.run(
        `${DERIVED}; create view v as select *, email as copy, length(email) from users`,
      );
      const { read, reported } = await serve(db, {
        tables: ['users', 'part', 'v'],
        hideColumns: ['users.email', 'v.copy'],
        trustViews: ['v'],
      });
      const row = { id: 1, name: 'ana', next: 2 };
      for (const name of ['users', 'part'])
        expect((await read(`/${name}/rows`)).rows).toEqual([row]);
      expect((await read('/v/rows')).rows).toEqual([{ ...row, length: 7 }]);
      expect(reported).toEqual([]);
    });

    test('by default takes with it only the views that read it', async () => {
      await db.run(`create table users (id int, "apiKey" text, tokens int[], secret_since date);
        create function one() returns int stable language sql as 'select 1';
        create view calling as select id, one() from users; create view whole as select to_json(users) from users`);
      const { read } = await serve(db);
      expect((await read('')).map(({ name, columns }) => `${name}: ${columns}`)).toEqual([
        'calling: id int, one int',
        'users: id int, tokens integer[], secret_since date',
      ]);
    });

    test.each([
      'view v as select histogram_bounds::text from pg_stats',
      'materialized view v as select histogram_bounds::text from pg_stats',
      'view sales.inside as select attname from pg_stats; create view v as table sales.inside',
      'view v as select stavalues1::text from pg_statistic',
      'view v as select most_common_vals from pg_stats_ext',
      'view v as select histogram_bounds::text from pg_stats_ext_exprs',
      'view v as select (select count(*) from pg_statistic_ext_data where stxdmcv is null)',
      'view v as select query from pg_stat_activity',
      'view v as select query from pg_stat_get_activity(null)',
      'view v as select pg_stat_get_backend_activity(1)',
      'view v as select rolpassword as word from pg_authid',
      'view v as select option_value from information_schema.user_mapping_options',
    ])('is not served from where the system keeps copies: %s', async (view) => {
      await db.run(`create schema sales; create table users (id int, password text);
        insert into users values (1, 'hunter1'), (2, 'hunter2'); analyze users; create ${view};
        create view sizes as select relpages, rolname from pg_class join pg_roles r on r.oid = relowner`);
      const { read, failure, reported } = await serve(db);
      expect((await read('')).map(({ name }) => name)).toEqual(['sizes', 'users']);
      expect((await failure('/v/rows')).message).toContain('not found');
      expect(reported[0]).toMatch(/public\.v is left out.*trustViews/);
    });

    test("is not served from the system's own views, unless they are trusted", async () => {
      const tables = ['pg_stats', 'pg_statistic', 'pg_stat_activity', 'pg_stat_user_tables'];
      const { read } = await serve(db, { tables, trustViews: ['pg_stat_activity'] });
      expect((await read('')).map(({ name }) => name)).toEqual(tables.slice(2));
    });

    test('takes with it a column that holds rows of its table or type', async () => {
      await db.run(`create schema sales; create table sales.users (id int, password text);
        create table sales.staff (salary int); create domain person as sales.users;
        create type pair as (n int, people person[]); create type place as (city text);
        create table audit (id int, a sales.users, b sales.users[], c person, d pair, e sales.staff, f place);
        create view v as select a::text as z from audit; insert into audit (id) values (1)`);
      const { read, failure, query } = await serve(db, {
        hideColumns: ['staff.salary'],
        query: true,
      });

      expect((await read('/audit/rows')).rows).toEqual([{ id: 1, f: null }]);
      expect((await failure('/v/rows')).message).toContain('not found');
      expect(await query('select a from audit')).toHaveProperty('error');
      await db.run('alter type place add attribute api_key text');
      expect((await read('/audit/rows')).rows).toEqual([{ id: 1 }]);
    });

    test('stays so after it is renamed, in a renamed table and in a new child', async () => {
      await db.run('create table users (id int, email text)');
      const { read } = await serve(db, { hideColumns: ['users.email'] });
      await db.run(`alter table users rename email to address; alter table users rename to people;
        create table staff () inherits (people)`);
      expect((await read('')).map(({ columns }) => columns)).toEqual(['id int', 'id int']);
    });

    test('must be hidden in the parent, if it is inherited', async () => {
      await db.run(
        'create table people (ssn text); create table staff (pay int) inherits (people)',
      );
      await expect(serve(db, { hideColumns: ['staff.ssn'] })).rejects.toThrow('Hide people.ssn');
      await serve(db, { hideColumns: ['people.ssn', 'staff.pay'] });
    });

    test('takes with it a view that comes to read it', async () => {
      await db.run(`${DERIVED}; create view sales.inside as select 'none'::text as a;
        create view v as select a from sales.inside`);
      const { failure, reported } = await serve(db, { hideColumns: ['users.email'] });
      for (const _ of [1, 2]) expect(await failure('/v/rows')).toHaveProperty('answer');
      await db.run('create or replace view sales.inside as select email as a from users');
      expect((await failure('/v/rows')).message).toContain('not found');
      expect(reported).toEqual([expect.stringContaining('hidden column public.users.email')]);
    });

    test.each([
      ['outside', 'create or replace view inside as select * from users'],
      ['leaf', 'alter table users attach partition shops default'],
    ])('takes in %s after "%s"', async (name, change) => {
      await db.run(`create table users (id int, email text) partition by list (id);
        create table shops (like users) partition by list (id); create table leaf partition of shops default;
        create view inside as select * from shops; create view outside as select * from inside`);
      const { failure } = await serve(db, {
        tables: [name],
        hideColumns: ['users.email'],
        trustViews: [name],
      });
      const selectEmail = () => failure(`/${name}/rows?select=email`);

      // A description is trusted from the second read on.
      for (const _ of [1, 2]) expect(await selectEmail()).toHaveProperty('answer');
      await db.run(change);
      expect((await selectEmail()).message).toContain('no column "email"');
    });

    test("stays so in a partition, and in the database's own errors", async () => {
      await db.run(`create table t (id int, pin text) partition by list (id); create table part partition of t default;
        insert into t values (1, 'hunter1'); create view bad as select id, pin::int as n from t`);
      const { read, failure } = await serve(db, {
        tables: ['part', 'bad'],
        hideColumns: ['t.pin'],
        trustViews: ['bad'],
      });
      expect((await read('/part/rows')).rows).toEqual([{ id: 1 }]);
      expect(await failure('/bad/rows?id=1')).toEqual({ code: -32603, message: 'Internal error' });
    });
  });

  describe('as', () => {
    test('shows each tenant its own rows, and leaves nothing on the connection', async () => {
      await db.run(TENANTS);
      const state = () =>
        db.run(`select current_user, coalesce(current_setting('app.tenant', true), '') as tenant,
        current_setting('timezone') as zone, current_setting('statement_timeout') as ms, current_setting('transaction_read_only') as ro`);
      const before = await state();
      const { as } = await serve(db, { as: asTenant });
      const [acme, globex] = [as('app_user@acme'), as('app_user@globex')];

      const lists = [acme, globex, acme, globex].map(({ ids }) => ids('/orders/rows'));
      expect(await Promise.all(lists)).toEqual([[1], [2], [1], [2]]);
      expect(await acme.complete(ROW, 'key', '', { table: 'orders' })).toEqual(['1']);
      expect(await acme.read('/orders')).not.toHaveProperty('estimatedRows');
      expect(await as("app_user@x', true); --").ids('/orders/rows')).toEqual([]);
      expect((await acme.failure('/orders/rows/2')).message).toContain('not found');
      expect((await acme.failure('/orders/rows/x')).message).toContain('not a valid value');
      expect(await state()).toEqual(before);
    });

    test.each([
      [undefined, { role: 'app_user' }, 'not authenticated'],
      ['ana', undefined, 'no role'],
      ['ana', {}, 'no role'],
      ['ana', { role: 'none' }, 'no role'],
      ['ana', { settings: { 'app.tenant': 'acme' } }, 'no role'],
      [
        'ana',
        { role: 'app_user', settings: { 'app.tenant': undefined } },
        'no value for the setting',
      ],
      ['ana', { role: 'app_user', settings: { 'app.tenant': null } }, 'no value for the setting'],
      ['ana', { role: 'app_user', settings: { ROLE: 'postgres' } }, 'Internal error'],
      ['ana', { role: 'app_user', setting: {} }, 'Internal error'],
      ['ana', { role: 'nobody_at_all' }, 'Internal error'],
    ])('refuses %s with %j', async (subject, identity, message) => {
      await db.run(TENANTS);
      const { failure } = (await serve(db, { as: () => identity })).as(subject);
      for (const path of ['', '/orders', '/orders/rows', '/orders/rows/1'])
        expect((await failure(path)).message).toContain(message);
    });

    test("shows the schema that the caller's role may read", async () => {
      await db.run(`create table t (id int primary key, a int, b int); insert into t values (1, 2, 3);
        create table u (id int); grant select on t, u to app_user; grant select (id, a) on t to clerk`);
      const { as, request } = await serve(db, { as: asRole });
      const clerk = as('clerk');

      expect(await as('app_user').read('/t/rows/1')).toEqual({ id: 1, a: 2, b: 3 });
      expect(await clerk.read('/t/rows/1')).toEqual({ id: 1, a: 2 });
      expect((await clerk.read('')).map(({ name }) => name)).toEqual(['t']);
      expect((await request('resources/list')).resources).toHaveLength(1);
      await db.run('grant app_user to clerk');
      expect(await clerk.read('/t/rows/1')).toEqual({ id: 1, a: 2, b: 3 });
      await db.run('revoke app_user from clerk; revoke select (id) on t from clerk');
      expect((await clerk.read('/t/rows')).rows).toEqual([{ a: 2 }]);
    });

    test('keeps a table off the search path from one caller after another has read it', async () => {
      await db.run(`create schema sales; create table t as select 1 id; create table sales.t as select 2 id;
        grant usage on schema sales to app_user; grant select on t, sales.t to app_user`);
      const as = ({ subject }) => ({ role: 'app_user', settings: { search_path: subject } });
      const served = await serve(db, { as, shared: ['*.*'] });

      for (const _ of [1, 2])
        expect(await served.as('public, sales').ids('/sales.t/rows')).toEqual([2]);
      expect((await served.as('public').failure('/sales.t/rows')).message).toContain('not found');
    });

    test('needs SELECT to subscribe, also without live', async () => {
      await db.run(`${TENANTS}; create table u (id int primary key)`);
      const { as } = await serve(db, { as: asTenant });
      const allowed = ['', '/orders', '/orders/rows'];
      const paths = [...allowed, '/u', '/absent', '/u/rows', '/u/rows/1'];
      expect((await as('app_user@acme').listen(...paths)).accepted).toEqual(allowed);
      expect((await as('app_user').listen(...paths)).accepted).toEqual([]);
    });

    test('follows a search path that differs by caller', async () => {
      await db.run(`create schema sales; create table t as select 1 id; create table sales.t as select 2 id;
        grant usage on schema sales to app_user; grant select on t, sales.t to app_user`);
      const as = ({ subject }) => ({ role: 'app_user', settings: { search_path: subject } });
      const served = await serve(db, { tables: ['t'], shared: ['t'], as, live: true });

      expect(await served.as('public').ids('/t/rows')).toEqual([1]);
      expect(await served.as('sales').ids('/t/rows')).toEqual([2]);
      const { accepted } = await served.as('sales').listen('/t/rows', '/sales.t/rows');
      expect(accepted).toEqual(['/sales.t/rows']);
    });
  });

  test('a view cannot write', async () => {
    await db.run(`create table log (n int); create view sly as select 1 n;
      create function write() returns int language sql as 'insert into log values (1) returning n';
      create or replace view sly as select write() n`);
    const { failure } = await serve(db);
    expect((await failure('/sly/rows')).message).toContain('would write');
    expect(await db.run('table log')).toEqual([]);
  });
}
