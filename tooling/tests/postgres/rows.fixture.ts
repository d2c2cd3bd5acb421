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

    test('without a key are ordered also by a column whose type has no order', async () => {
      await db.run(
        `create table t (n int, doc json); insert into t values (2, '1'), (1, '2'), (2, '1')`,
      );
      const all = await (await serve(db)).pages('/t/rows?limit=2');
      expect(all.flatMap(({ rows }) => rows.map(({ n }) => n))).toEqual([1, 2, 2]);
    });
  });
}
