import { describe, expect, test } from 'vitest';
import { type Db, ROW, ROWS, serve, upTo } from './harness.fixture.ts';

const SHOP = `
  create table customers (id integer primary key, email text unique);
  create table orders (id integer primary key, customer integer references customers (id),
    "sent to" varchar(60) references customers (email), total real not null);
  insert into customers values (1, 'a@example.com');
  insert into orders values (1, 1, null, 10), (2, 1, null, 20), (12, null, null, 0);
  create view totals as select customer from orders`;

export function schemaSuite(db: Db) {
  describe('the schema', () => {
    test('comes in one read: a line for each table, with its columns, types and keys', async () => {
      await db.run(SHOP);
      const { text, read } = await serve(db);
      expect((await text('')).split('\n')).toHaveLength(5);
      expect(
        (await read('')).map(({ name, columns }) => `${name}: ${columns}`.toLowerCase()),
      ).toEqual([
        'customers: id int pk, email text',
        'orders: id int pk, customer int>customers, "sent to" varchar>customers.email, total real',
        'totals: customer int',
      ]);
    });

    test('names every table also where not all their columns fit', async () => {
      const columns = Array.from({ length: 30 }, (_, n) => `column_${n} integer`);
      await db.run(['a', 'b', 'c'].map((name) => `create table ${name} (${columns})`).join(';'));
      const { text, read } = await serve(db, { maxBytes: 1000 });
      expect((await text('')).length).toBeLessThanOrEqual(1000);
      expect((await read('')).map(({ columns }) => columns.slice(0, 8))).toEqual([
        'column_0',
        'left out',
        'left out',
      ]);
    });

    test('has foreign keys in both directions, and is searched', async () => {
      await db.run(SHOP);
      const { read, search } = await serve(db);
      expect((await read('/orders')).foreignKeys).toContainEqual({
        columns: ['customer'],
        table: 'customers',
        tableColumns: ['id'],
      });
      expect(await read('/customers')).toMatchObject({
        primaryKey: ['id'],
        uniqueKeys: [['email']],
        referencedBy: { length: 2 },
      });
      expect(await search('sent to')).toMatch(/^db:\/\/tables\/orders:5: \{"name":"sent to"/);
    });

    test('completes tables, columns, and keys also far into a table', async () => {
      await db.run(`${SHOP}; create table codes (code text primary key); create table many (id integer primary key);
        insert into codes select 'c' || n from ${upTo(3000)}; insert into many select n from ${upTo(3000)}`);
      const { complete } = await serve(db);
      const keys = (table, typed) => complete(ROW, 'key', typed, { table });

      expect(await complete(ROWS, 'table', 'Or')).toEqual(['orders']);
      expect(await complete(ROWS, 'select', 'id,t', { table: 'orders' })).toEqual(['id,total']);
      expect(await keys('orders', '1')).toEqual(['1', '12']);
      expect(await keys('codes', 'c987')).toEqual(['c987']);
      expect(await keys('many', '2999')).toEqual(['2999']);
      for (const typed of ['x', '99999999999']) expect(await keys('many', typed)).toEqual([]);
    });

    test.each([
      'Mixed Case',
      'größe/日本',
      'a"b; drop table x --',
      "it's 100%",
      'a.b',
      '..',
      'rows',
      '$1?#',
    ])('serves a table and a column named %s', async (name) => {
      const quoted = `"${name.replaceAll('"', '""')}"`;
      await db.run(
        `create table ${quoted} (${quoted} integer primary key); insert into ${quoted} values (1), (2)`,
      );
      const { read, pages, request } = await serve(db, { tables: [name] });
      const escaped = encodeURIComponent(name);

      const { uri } = (await request('resources/list')).resources[1];
      const { rows } = await read(uri);
      expect(await read(`${rows}/2`)).toEqual({ [name]: 2 });
      const all = await pages(
        `/${escaped}/rows?${escaped}=gt.0&select=${escaped}&order=${escaped}.desc&limit=1`,
      );
      expect(all.flatMap((page) => page.rows)).toEqual([{ [name]: 2 }, { [name]: 1 }]);
    });

    test('is served under another scheme', async () => {
      await db.run(SHOP);
      const { read } = await serve(db, { scheme: 'shop' });
      expect((await read('shop://tables/orders/rows?limit=1')).next).toMatch(
        /^shop:\/\/tables\/orders\/rows\?limit=1&after=/,
      );
    });

    test.each([
      [{ table: ['orders'] }, 'Unknown option table'],
      [{ tables: 'orders' }, 'tables must be an array'],
      [{ tables: ['order'] }, 'tables names order, which does not exist. There are: orders'],
      [{ hideColumns: ['orders.totl'] }, 'hideColumns names orders.totl, which matches no column'],
      [{ hideColumns: ['*.totl'] }, '*.totl, which matches no column. There are: total'],
      [{ showColumns: ['*.totl'] }, 'showColumns names *.totl, which matches no column'],
      [{ subscriptions: true }, 'subscriptions must be any or live'],
      [{ maxRows: 0 }, 'maxRows must be'],
      [{ scheme: 'db://' }, 'scheme must be'],
    ])('refuses the options %j', async (options, message) => {
      await db.run('create table orders (total int)');
      await expect(db.open(options)).rejects.toThrow(message);
    });
  });
}
