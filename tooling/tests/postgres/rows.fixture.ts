import { describe, expect, test } from 'vitest';
import { type Db, serve } from './harness.fixture.ts';

export function rowsSuite(db: Db) {
  describe('rows of typed columns', () => {
    test('answer a value that does not fit with what would', async () => {
      await db.run(`create type status as enum ('open', 'paid');
        create table orders (id int primary key, status status, doc json, words tsvector, kind regtype);
        create table pairs (a text, b int, primary key (a, b))`);
      const { failure, reported } = await serve(db);
      for (const [path, message] of Object.entries({
        '/orders/rows/x': '"x" is not a valid value for id, of type integer.',
        '/pairs/rows/x': 'The key of pairs is a,b',
        '/pairs/rows/%00,1': 'NUL',
        '/orders/rows?order=doc': 'doc (json) cannot be compared or ordered',
        '/orders/rows?id=1&status=closed': 'Its values are: open, paid.',
        '/orders/rows?id=above.5': 'The operators are',
        '/orders/rows?id=$2&status=open': '"$2" is not a valid value for id',
        '/orders/rows?id=99999999999': 'not a valid value for id',
        '/orders/rows?status=eq."open"': 'Its values are: open, paid.',
        "/orders/rows?words='a": 'not a valid value for words',
        '/orders/rows?words=a:0': 'not a valid value for words',
        '/orders/rows?kind=absent': 'not a valid value for kind',
      })) {
        const answer = await failure(path);
        expect(answer, path).toEqual({ code: -32602, message: expect.stringContaining(message) });
      }
      expect(reported).toEqual([]);
    });

    test('are filtered by a regclass, without telling which tables exist', async () => {
      await db.run(`create table vault (); create table t (id int primary key, v regclass);
        insert into t values (1, 't'), (2, 't')`);
      const { ids, pages, failure } = await serve(db, { tables: ['t'] });
      expect(await ids('/t/rows?v=in.(t,absent)')).toEqual([1, 2]);
      expect(await pages('/t/rows?order=v&limit=1')).toHaveLength(2);
      for (const name of ['absent', 'a b"'])
        expect(await failure(`/t/rows?v=${name}`)).toEqual(await failure('/t/rows?v=vault'));
    });

    test('give the text of a value that its type fails to turn into JSON', async () => {
      await db.run(`create type shape as enum ('point', 'curve');
        create function to_geo(shape) returns json language plpgsql as $$ begin
          if $1 = 'curve' then raise 'not supported'; end if; return '{"type":"Point"}'; end $$;
        create cast (shape as json) with function to_geo;
        create table t (id int primary key, v shape); insert into t values (1, 'point'), (2, 'curve')`);
      const { read } = await serve(db);
      expect(await read('/t/rows/1')).toEqual({ id: 1, v: { type: 'Point' } });
      expect((await read('/t/rows')).rows.map(({ v }) => v)).toEqual(['point', 'curve']);
    });

    test('go on from a cursor of format 1', async () => {
      await db.run(`create table t (id int primary key, at timestamptz); create view v as table t;
        insert into t select n, '2024-03-01 00:00Z'::timestamptz - n * interval '1 hour' from generate_series(1, 3) n`);
      const { ids } = await serve(db);
      expect(
        await ids(
          '/t/rows?order=at&after=WzEsImxLN1EiLFsiPTIwMjQtMDItMjkgMjE6MDA6MDArMDAiLCI9MyJdXQ',
        ),
      ).toEqual([2, 1]);
      expect(await ids('/v/rows?after=WzEsIkhwa0kiLDFd')).toEqual([2, 3]);
    });

    test('without a key are ordered also by a column whose type has no order', async () => {
      await db.run(
        `create table t (n int, doc json); insert into t values (2, '1'), (1, '2'), (2, '1')`,
      );
      const all = await (await serve(db)).pages('/t/rows?limit=2');
      expect(all.flatMap(({ rows }) => rows.map(({ n }) => n))).toEqual([1, 2, 2]);
    });
  });
}
