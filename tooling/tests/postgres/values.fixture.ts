import { describe, expect, test } from 'vitest';
import { type Db, serve } from './harness.fixture.ts';

const TYPES = `
  create type mood as enum ('sad', 'glad');
  create domain feeling as mood;
  create domain big as bigint;
  create domain bigs as big[];
  create type pair as (a int, b text)`;

/** A type, a value in SQL, its JSON, and how a URI spells it where it can be a key. */
const VALUES = [
  ['bigint', '9007199254740993', '"9007199254740993"', '9007199254740993'],
  ['numeric', '12345678901234567890.120', '"12345678901234567890.120"', '12345678901234567890.12'],
  ['numeric', 'NaN', '"NaN"', 'NaN'],
  ['float8', '0.30000000000000004', '0.30000000000000004', '0.30000000000000004'],
  ['float4', '0.1', '0.1', '0.1'],
  ['float8', '-Infinity', '"-Infinity"', '-Infinity'],
  ['boolean', 'f', 'false', 'false'],
  ['text', 'a/b,c%d &=+?#"\\\n😀', '"a/b,c%d &=+?#\\"\\\\\\n😀"', 'a/b,c%d &=+?#"\\\n😀'],
  ['text', '../..', '"../.."', '../..'],
  ['char(4)', 'ab', '"ab  "', 'ab'],
  [
    'uuid',
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
    '"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"',
    'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11',
  ],
  [
    'timestamptz',
    '2024-03-01 01:02:03.123456+02',
    '"2024-02-29T23:02:03.123456+00:00"',
    '2024-02-29T23:02:03.123456',
  ],
  [
    'timestamp',
    '2024-03-01 01:02:03.000001',
    '"2024-03-01T01:02:03.000001"',
    '2024-03-01T01:02:03.000001',
  ],
  ['timestamptz', '1800-01-01 00:00Z', '"1800-01-01T00:00:00+00:00"', '1800-01-01'],
  [
    'tstzrange',
    '[2024-03-01 00:00Z,2024-03-02 00:00Z)',
    String.raw`"[\"2024-03-01 00:00:00+00\",\"2024-03-02 00:00:00+00\")"`,
    '[2024-03-01,2024-03-02 00:00)',
  ],
  ['timestamptz', 'infinity', '"infinity"', 'infinity'],
  ['date', '2024-03-01', '"2024-03-01"', '2024-03-01'],
  ['interval', '1 day 00:00:00.000001', '"P1DT0.000001S"', 'P1DT0.000001S'],
  ['bytea', `\\x${'00fbff'.repeat(30)}`, `"${'APv/'.repeat(30)}"`, 'APv/'.repeat(30)],
  ['bytea[]', '{"\\\\x00ff",NULL}', '["AP8=",null]'],
  [
    'jsonb',
    '{"n": 12345678901234567890.10}',
    '{"n": 12345678901234567890.10}',
    '{"n":12345678901234567890.1}',
  ],
  ['json', '{"n":\n1e400}', '{"n": 1e400}'],
  ['int8[]', '{{1,NULL},{-9007199254740993,4}}', '[["1",null],["-9007199254740993","4"]]'],
  ['text[]', '{"a,b",1}', '["a,b","1"]', '{"a,b",1}'],
  ['timestamptz[]', '{2024-03-01 00:00+01}', '["2024-02-29T23:00:00+00:00"]'],
  ['mood', 'glad', '"glad"', 'glad'],
  ['feeling', 'glad', '"glad"', 'glad'],
  ['big', '5', '"5"', '005'],
  ['bigs', '{5}', '["5"]', '{5}'],
  ['pair', '(1,)', '{"a":1,"b":null}', '(1,)'],
  ['int4range', '[1,5]', '"[1,6)"', '[1,6)'],
  ['inet', '10.0.0.1', '"10.0.0.1"', '10.0.0.1'],
  ['point', '(1,2)', '"(1,2)"'],
];

const KEYS = VALUES.filter(([, , , key]) => key).map(([type, value, , key]) => ({
  type,
  create: `${TYPES}; create table t (v ${type}, n int, primary key (v, n))`,
  value: `'${value}'`,
  key: encodeURIComponent(key),
}));

/** Every type of key, or where time is short every fourth. */
export const keysFor = ({ isThorough }: Db) => KEYS.filter((_, n) => isThorough || n % 4 === 0);

export function valuesSuite(db: Db) {
  describe('values', () => {
    test('are exact', async () => {
      const columns = VALUES.map(([type, value], n) => `c${n} ${type} default '${value}'`);
      await db.run(`${TYPES}; create table t (id int primary key, ${columns});
        insert into t values (1), (2); update t set ${VALUES.map((_, n) => `c${n} = null`)} where id = 2`);
      const { text, read } = await serve(db);

      const row = `{"id":1,${VALUES.map(([, , json], n) => `"c${n}":${json}`)}}`;
      expect(await text('/t/rows/1')).toBe(row);
      expect(await text('/t/rows?id=1')).toBe(`{"rows":[\n${row}\n]}`);
      expect(Object.values(await read('/t/rows/2'))).toEqual([2, ...VALUES.map(() => null)]);
    });

    test.each(keysFor(db))(
      'of type $type serve as keys, filters and cursors',
      async ({ create, value, key }) => {
        await db.run(`${create}; insert into t values (${value}, 1), (${value}, 2)`);
        const { read, pages } = await serve(db);

        expect(await read(`/t/rows/${key},2?select=n`)).toEqual({ n: 2 });
        const all = await pages(`/t/rows?v=${key}&limit=1&select=n`);
        expect(all.map(({ rows }) => rows)).toEqual([[{ n: 1 }], [{ n: 2 }]]);
      },
    );

    test('that are huge are cut, and say so, and come whole when asked for alone', async () => {
      await db.run(`create table t (id int primary key, body text, bytes bytea, doc jsonb, list bytea[]);
        insert into t select 1, repeat('😀', 50000), b, to_jsonb(repeat('x', 3000000)), array[b]
        from convert_to(repeat('x', 30000), 'utf8') b`);
      const { read } = await serve(db);

      const { rows, notes } = await read('/t/rows');
      expect(rows[0].body).toEqual({ cut: true, start: '😀'.repeat(1024) });
      expect(atob(rows[0].bytes.start)).toBe('x'.repeat(1536));
      expect(notes).toEqual([expect.stringContaining('were cut in body, bytes, doc, list')]);
      expect((await read('/t/rows?select=body&limit=1')).rows).toEqual([
        { body: '😀'.repeat(50_000) },
      ]);
      expect(await read('/t/rows/1')).toMatchObject({
        body: '😀'.repeat(50_000),
        doc: { cut: true },
      });
    });
  });
}
