import { describe, expect, test } from 'vitest';
import { type Db, serve, upTo } from './harness.fixture.ts';

const ORDERS = `
  create table orders (id integer primary key, status text, note text, done boolean);
  insert into orders values (1, 'open', 'john.doe', true), (2, 'paid', 'a,b', false), (3, null, '5*5', null), (4, 'paid', null, null);
  create table pairs (a text, b integer, primary key (a, b));
  create view seen as select id from orders`;

export function rowsSuite(db: Db) {
  describe('rows', () => {
    test('are filtered as in PostgREST', async () => {
      await db.run(ORDERS);
      const { ids } = await serve(db);
      for (const [query, expected] of Object.entries({
        'status=paid': [2, 4],
        'note=john.doe': [1],
        'id=gt.1&id=lte.3': [2, 3],
        'status=neq.open&order=id.desc': [4, 2],
        'note=ilike.JOHN*': [1],
        'note=ilike.*\\**': [3],
        'note=ilike.\\': [],
        'note=in.("a,b", 5*5)': [2, 3],
        'id=in.()': [],
        'id=in.( )': [],
        'id=not.in.(1,2)': [3, 4],
        'note=is.null': [4],
        'status=not.is.null&done=is.false': [2],
        "note=x' or '1'='1": [],
        'select=&order=&limit=&': [1, 2, 3, 4],
      }))
        expect(await ids(`/orders/rows?${query}`), query).toEqual(expected);
    });

    test('keep the quotes of a listed value that only starts with some', async () => {
      await db.run(`create table t (id integer primary key, "a,b" text);
        insert into t values (1, '"Big" Al'), (2, 'BigAl'), (3, 'q"\\'), (4, '"Big".desc')`);
      const { ids } = await serve(db);
      const filter = String.raw`"a,b"=in.("Big" Al,"q\"\\" ,"Big".desc)`;
      expect(await ids(`/t/rows?${filter}&order="id".desc.nullsfirst`)).toEqual([4, 3, 1]);
    });

    test('have columns named like the parameters', async () => {
      await db.run(`create table t (id integer primary key, "order" int, "limit" int, "select" int, "after" int, "a,b" int);
        insert into t select n, n, n, n, n, -n from ${upTo(9)}`);
      const { pages } = await serve(db);
      const all = await pages(
        '/t/rows?order=gt.1&limit=lt.6&select=neq.3&after=neq.4&order=order.desc&limit=1&select=limit,"a,b"',
      );
      expect(all.flatMap(({ rows }) => rows)).toEqual([5, 2].map((n) => ({ limit: n, 'a,b': -n })));
    });

    test('answer a mistake with what would be right', async () => {
      await db.run(ORDERS);
      const { failure, read, reported } = await serve(db);
      const { next } = await read('/orders/rows?limit=1');
      for (const [path, message] of Object.entries({
        '/order/rows': 'The tables are: orders, pairs, seen.',
        '/orders/42': 'one row at db://tables/{table}/rows/{key}',
        '/orders/rows/42': 'not found',
        '/orders/rows/1?select=total': 'Its columns are: id, status, note, done.',
        '/seen/rows/1': 'has no primary key',
        '/orders/rows?offset=5': 'the next page is at the URI in next',
        '/orders/rows?select=count(*)': 'no joins or totals',
        '/orders/rows?order=id.down': 'order=a.desc',
        '/orders/rows?order=id;drop table orders': 'has no column',
        '/orders/rows?note=like.a*': 'unknown operator',
        '/orders/rows?note=ilike(any).{a*,b*}': 'unknown operator',
        '/orders/rows?note=Tom & Jerry': 'write & as %26',
        '/orders/rows?or=(id.eq.1,id.eq.2)': 'There is no or',
        '/orders/rows?note=ilike.%zz%': 'Write % as %25',
        '/orders/rows?note=is.true': 'after is comes null',
        '/orders/rows?id=in.1,2': 'in takes a list',
        [`/orders/rows?order=${Array(11).fill('id')}`]: 'at most 10 columns',
        [`/orders/rows?${'id=1&'.repeat(101)}`]: 'at most 100 filters',
        '/orders/rows?note=fts(english).john': 'unknown operator',
        '/orders/rows?limit=0': 'limit must be a whole number',
        '/orders/rows?limit=1&limit=2': 'given twice',
        '/orders/rows?after=zzz': 'not a cursor',
        [`${next}&order=id.desc`]: 'not a cursor for this order',
      })) {
        const answer = await failure(path);
        expect(answer, path).toEqual({ code: -32602, message: expect.stringContaining(message) });
      }
      expect((await read('/orders/rows?note=has.john')).notes[0]).toContain('taken as the value');
      expect(reported).toEqual([]);
    });

    test('come with a note where a filter may not say what was meant', async () => {
      await db.run(`${ORDERS}; update orders set note = 'a+b' where id = 4`);
      const { read } = await serve(db);
      for (const [filter, note] of Object.entries({
        '*john*': 'ilike.*john*',
        'in.(john.doe,a+c)': 'A + is not a space',
        'neq.a+c': 'A + is not a space',
        'a+b': undefined,
        'eq."john.doe"': 'The quotes in "john.doe" were taken',
        "'john.doe'": "The quotes in 'john.doe' were taken",
        'neq."john.doe"': 'The quotes',
        "in.(john.doe,'a')": 'The quotes',
        'in.("john.doe")': undefined,
      }))
        expect((await read(`/orders/rows?note=${filter}`)).notes, filter).toEqual(
          note && [expect.stringContaining(note)],
        );
    });

    test('come once each while others come and go between pages', async () => {
      await db.run(`create table t (id integer primary key, n int);
        insert into t select n, nullif(n % 3, 0) from ${upTo(12)}`);
      const { pages } = await serve(db);
      let added = 0;
      const all = await pages('/t/rows?order=n&limit=3', ({ rows }) =>
        db.run(`delete from t where id = ${rows.at(-1).id}; insert into t values (${--added}, 0)`),
      );
      expect(all.flatMap(({ rows }) => rows.map(({ id }) => id))).toEqual([
        1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12,
      ]);
    });

    test('are ordered by values too long for a URI', async () => {
      await db.run(`create table t (id integer primary key, body text);
        insert into t select n, '${'x'.repeat(20_000)}' || (n % 2) from ${upTo(4)}`);
      const { pages, failure } = await serve(db);

      const all = await pages('/t/rows?order=body&select=id&limit=1');
      expect(all.map(({ rows }) => rows[0].id)).toEqual([2, 4, 1, 3]);
      await db.run("update t set body = body || 'z' where id = 2");
      expect((await failure(all[0].next)).message).toContain('start again');
    });

    test('without a key go by offset, and say so', async () => {
      await db.run(
        'create table u (n int); insert into u values (2), (1), (2); create view t as select n from u',
      );
      const { pages } = await serve(db);
      const all = await pages('/t/rows?limit=2');
      expect(all.flatMap(({ rows }) => rows.map(({ n }) => n))).toEqual([1, 2, 2]);
      expect(all[0].notes).toEqual([expect.stringContaining('has no key, so pages go by offset')]);
    });

    test('are not crowded out by a wide column that was not asked for', async () => {
      const vector = `[${Array(768).fill(-0.012345678)}]`;
      await db.run(`create table t (id integer primary key, vector text);
        insert into t select n, '${vector}' from ${upTo(60)}`);
      const { text, read } = await serve(db);

      expect((await text('/t/rows')).length).toBeLessThan(10_000);
      const { rows, notes } = await read('/t/rows');
      expect(rows).toHaveLength(50);
      expect(rows[0]).toEqual({ id: 1, vector: { cut: true, start: vector.slice(0, 128) } });
      expect(notes).toEqual([expect.stringMatching(/cut in vector\. Name a column in select/)]);
      for (const query of ['select=id,vector', 'id=1', 'limit=2'])
        expect((await read(`/t/rows?${query}`)).rows[0], query).toEqual({ id: 1, vector });
    });

    test('fill a page up to maxRows and maxBytes, and say so', async () => {
      await db.run(`create table t (id integer primary key, body text);
        insert into t select n, case when n % 7 = 0 then '${'é'.repeat(9000)}' else '${'é'.repeat(300)}' end
        from ${upTo(30)}`);
      const { pages, read } = await serve(db, { maxRows: 20, maxBytes: 2000 });

      const all = await pages('/t/rows');
      expect(all.flatMap(({ rows }) => rows.map(({ id }) => id))).toEqual(
        Array.from({ length: 30 }, (_, n) => n + 1),
      );
      for (const { rows } of all)
        expect(Buffer.byteLength(JSON.stringify(rows))).toBeLessThan(2000);
      expect(all[0].notes).toEqual([expect.stringContaining('cut at 2000 bytes')]);
      expect(await read('/t/rows?select=id&limit=1000000000000000000000')).toMatchObject({
        rows: { length: 20 },
        notes: [expect.stringContaining('cut at 20 rows')],
      });
    });
  });
}
