import { postgres } from '@mcp-resources/postgres';
import { describe, expect, test } from 'vitest';
import { ROW, ROWS } from '../database/harness.fixture.ts';
import { type Db, serve } from './harness.fixture.ts';

const SHOP = `
  create type status as enum ('open', 'paid');
  create schema sales;
  create table sales.customers (id int primary key, email text unique);
  create table orders (id bigint primary key, customer int references sales.customers, status status not null, total numeric(9,2));
  comment on table orders is 'What was bought';
  comment on column orders.total is 'With tax';
  insert into sales.customers values (1, 'a@example.com');
  insert into orders values (1, 1, 'open', 10), (2, 1, 'paid', 20), (12, null, 'paid', null);
  analyze orders;
  create view totals as select status, sum(total) from orders group by 1`;

export function schemaSuite(db: Db) {
  describe('the schema', () => {
    test('lists each kind of table in the search path, and neither partitions nor rows', async () => {
      await db.run(`${SHOP};
        create materialized view frozen as select * from totals;
        create table events (id int primary key) partition by range (id);
        create table events_1 partition of events for values from (0) to (10);
        insert into events values (1); analyze events, frozen`);
      const { read, request } = await serve(db);

      expect((await read('')).map(({ columns, ...rest }) => rest)).toEqual([
        { name: 'events', kind: 'partitioned table', estimatedRows: 1, uri: 'db://tables/events' },
        { name: 'frozen', kind: 'materialised view', estimatedRows: 2, uri: 'db://tables/frozen' },
        {
          name: 'orders',
          kind: 'table',
          comment: 'What was bought',
          estimatedRows: 3,
          uri: 'db://tables/orders',
        },
        { name: 'totals', kind: 'view', uri: 'db://tables/totals' },
      ]);
      expect((await request('resources/list')).resources.map(({ uri }) => uri)).toEqual(
        ['', '/events', '/frozen', '/orders', '/totals'].map((path) => `db://tables${path}`),
      );
      expect(await read('/events/rows/1')).toEqual({ id: 1 });
      expect(await read('/frozen/rows?status=open')).toEqual(await read('/totals/rows?sum=10'));
    });

    test('describes columns, enum values, keys and foreign keys in both directions', async () => {
      await db.run(SHOP);
      const { read } = await serve(db, { tables: ['orders', 'sales.*'] });

      expect(await read('/orders')).toEqual({
        name: 'orders',
        kind: 'table',
        comment: 'What was bought',
        estimatedRows: 3,
        primaryKey: ['id'],
        columns: [
          { name: 'id', type: 'bigint', nullable: false },
          { name: 'customer', type: 'integer', nullable: true },
          { name: 'status', type: 'status', nullable: false, enum: ['open', 'paid'] },
          { name: 'total', type: 'numeric(9,2)', nullable: true, comment: 'With tax' },
        ],
        foreignKeys: [{ columns: ['customer'], table: 'sales.customers', tableColumns: ['id'] }],
        rows: 'db://tables/orders/rows',
      });
      expect(await read('/sales.customers')).toMatchObject({
        uniqueKeys: [['email']],
        referencedBy: [{ columns: ['id'], table: 'orders', tableColumns: ['customer'] }],
      });
    });

    test('takes a name in another case or Unicode form, unless that is ambiguous', async () => {
      await db.run(`create table "Café" (id int primary key, "Name" text); insert into "Café" values (1, 'a');
        create table "Ab" (id int); create table "aB" (id int)`);
      const { ids, failure } = await serve(db);

      for (const name of ['café', 'Cafe\u0301', 'public.Café', '"Café"'])
        expect(await ids(`/${name}/rows?name=a`)).toEqual([1]);
      expect((await failure('/ab')).message).toBe(
        'Table "ab" not found. The tables are: Ab, Café, aB.',
      );
    });

    test('picks up each change at once', async () => {
      await db.run('create table a (id int); insert into a values (1); create table z (pin text)');
      const { read, failure } = await serve(db, { hideColumns: ['*.pin'] });
      await read('/a/rows');

      for (const [change, path, row] of [
        ['alter table a add primary key (id)', '/a/rows/1', { id: 1 }],
        ['alter table a add n int default 2', '/a/rows/1', { id: 1, n: 2 }],
        ['alter table a alter n type bigint', '/a/rows/1', { id: 1, n: '2' }],
        ['alter table a rename n to pin', '/a/rows/1', { id: 1 }],
        ['alter table a rename to b', '/b/rows/1', { id: 1 }],
        [
          'drop table b; create table b (k text primary key); insert into b values (1)',
          '/b/rows/1',
          { k: '1' },
        ],
      ]) {
        await db.run(change);
        expect(await read(path), change).toEqual(row);
      }
      expect((await failure('/a/rows')).message).toContain('Table "a" not found');
    });

    test('completes tables, columns and keys', async () => {
      await db.run(
        `${SHOP}; create table pairs (a text, b int, primary key (a, b)); insert into pairs values ('x,1%', 2)`,
      );
      const { complete, read } = await serve(db, { tables: ['public.*', 'sales.customers'] });

      expect(await complete('db://tables/{table}', 'table', 'Or')).toEqual(['orders']);
      expect(await complete(ROWS, 'table', 'cust')).toEqual(['sales.customers']);
      expect(await complete(ROWS, 'select', 'id,t', { table: 'orders' })).toEqual(['id,total']);
      expect(await complete(ROWS, 'order', '', { table: 'nothing' })).toEqual([]);
      expect(await complete(ROW, 'key', '1', { table: 'orders' })).toEqual(['1', '12']);
      expect(await complete(ROW, 'key', '%', { table: 'orders' })).toEqual([]);
      const [key] = await complete(ROW, 'key', 'x', { table: 'pairs' });
      for (const spelling of [key, encodeURIComponent(key)])
        expect(await read(`/pairs/rows/${spelling}`)).toEqual({ a: 'x,1%', b: 2 });
    });

    test('follows a type that is renamed', async () => {
      await db.run(`create type pair as (a int); create table t (id int primary key, v pair);
        insert into t values (1, '(2)')`);
      const { read } = await serve(db);
      for (const _ of [1, 2]) await read('/t/rows/1');
      await db.run('alter type pair rename to couple');
      expect((await read('/t/rows?v=(2)&select=id')).rows).toEqual([{ id: 1 }]);
    });

    test('is searched by name and comment', async () => {
      await db.run(SHOP);
      const { search } = await serve(db);
      expect(await search('with tax')).toMatch(/^db:\/\/tables\/orders:6: \{"name":"total"/);
      expect(await search('bought')).toMatch(/^db:\/\/tables\/orders:1: /);
    });

    test.each([
      [{ shared: ['order'] }, 'shared names order, which does not exist. There are: orders'],
      [{ shared: ['*'] }, 'shared names *, which does not exist'],
      [{ live: { tenant: 'org' } }, 'Unknown option tenant'],
    ])('refuses the options %j', async (options, message) => {
      await db.run('create table orders (total int)');
      await expect(postgres(db.source, options)).rejects.toThrow(message);
    });
  });
}
