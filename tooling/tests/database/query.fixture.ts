import { describe, expect, test } from 'vitest';
import { ANALYST_QUERIES, SHOP } from './analyst-queries.fixture.ts';
import { type Db, serve, upTo } from './harness.fixture.ts';

/** Rows in which a number equals the string that keeps its digits. */
export const comparable = (rows) =>
  JSON.parse(JSON.stringify(rows), (_, value) =>
    typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value,
  );

const STAFF = `
  create table staff (id integer primary key, name text, pay integer, api_token text);
  insert into staff values (1, 'Ann', 9000, 'tok'), (2, 'Bob', 100, 'en');
  create table bonuses (id integer, pay integer);
  insert into bonuses values (1, 5);
  create table vault (id integer)`;
const HIDING = { query: true, tables: ['staff', 'bonuses'], hideColumns: ['staff.pay'] };
const WIDE = `(with w as (select ${Array.from({ length: 600 }, (_, n) => `1 a${n}`)}) select 1 from w`;

export function querySuite(db: Db) {
  describe('the query tool', () => {
    test('is there only with the option, says its dialect, and is short', async () => {
      await db.run(SHOP);
      const toolOf = async (options) => {
        const { tools } = await (await serve(db, options)).request('tools/list');
        return tools.find(({ name }) => name.startsWith('query_'));
      };
      expect(await toolOf({})).toBeUndefined();
      const tool = await toolOf({ query: true, scheme: 'shop' });
      expect(tool).toMatchObject({ name: 'query_shop', annotations: { readOnlyHint: true } });
      expect(tool.description).toContain(db.dialect);
      expect(JSON.stringify(tool).length).toBeLessThan(900);
    });

    test("gives an analyst's queries the rows that the database gives", async () => {
      await db.run(SHOP);
      const { query } = await serve(db, { query: true });
      for (const sql of [...ANALYST_QUERIES.both, ...ANALYST_QUERIES[db.dialect]]) {
        const { rows, error } = await query(sql);
        const expected = comparable(await db.direct(sql.replace(/;.*/, '')));
        expect.soft(error ?? comparable(rows), sql).toEqual(expected);
      }
    });

    test('names its columns, and gives values as rows do', async () => {
      const bytes = db.dialect === 'SQLite' ? ['blob', "x'00ff'"] : ['bytea', "'\\x00ff'"];
      await db.run(`create table t (id integer primary key, big bigint, ratio real, note text, raw ${bytes[0]});
        insert into t values (1, 9007199254740993, 0.5, 'a "b"', ${bytes[1]})`);
      const { query, read } = await serve(db, { query: true });
      expect(await query('select *, id as "My Id", null as id from t')).toEqual({
        columns: ['id', 'big', 'ratio', 'note', 'raw', 'My Id', 'id'],
        rows: [[...Object.values(await read('/t/rows/1')), 1, null]],
      });
    });

    test.each([
      ['', /exactly one select/],
      ['select 1; select 2', /exactly one select/],
      ['delete from staff', /exactly one select/],
      ['explain select 1', /exactly one select/],
      ['with gone as (delete from staff returning id) select 1', /delete is not offered/],
      ['select 1 into copy', /select into is not offered/],
      ['select id from staff for update', /Locking rows is not offered/],
      ['select $1', /A parameter is not offered/],
      ['select 1\0, 2', /NUL/],
      ['select current_user', /current_user is not offered/],
      ["select set_config('app.tenant', 'b', true)", /function set_config is not offered/],
      ["select load_extension('x')", /function load_extension is not offered/],
      ['select public.lower(name) from staff', /function public.lower is not offered/],
      ["select * from pragma_table_info('staff')", /pragma_table_info, in from, is not offered/],
      ["select 'vault'::regclass", /type regclass is not offered/],
      ['select 1 operator(public.+) 1', /operator public.\+ is not offered/],
      ['select (s).pay from staff s', /is not offered/],
      ['select s.to_json from staff s', /s has no column to_json/],
      ['select rowid, ctid from staff', /no column rowid/],
      ['select * from sqlite_master, pg_class', /no table sqlite_master/],
      ['select * from pg_catalog.pg_class', /no table pg_catalog.pg_class/],
      ['select 1 from (with vault as (select 1) select 1) a, vault', /no table vault/],
      ['select 1 from staff s, (select s.id) t', /s is no table or alias/],
      ['select id from staff, bonuses', /id is ambiguous/],
      ['select nam from staff', /no column nam here. The columns are: id, name\./],
      ['select * from staf', /The tables are: bonuses, staff\./],
      ['select [name] from staff', /Quote a name as "Name"/],
      ["select 1 from staff where name glob 'A*'", /like 'a%'/],
      ['select 1 limit 0,1', /limit 10 offset 20/],
      ['select id from staff where count(*) > 1', /aggregate/],
      ['select 1 union select 1, 2', /same number of/],
      [`select '${'x'.repeat(20_000)}'`, /20000 characters at most/],
      [`select 1${'+1'.repeat(400)}`, /nested too deeply/],
      [
        `select ${'(select '.repeat(2000)}1${')'.repeat(2000)}`,
        /nested too deeply|stack depth|memory exhausted/,
      ],
      [`${'select a + a as a from ('.repeat(30)}select 1 as a${') t'.repeat(30)}`, /too complex/],
      [`select ${'('.repeat(20)}1${' between 0 and 2)'.repeat(20)}`, /too complex/],
      [`select ${'('.repeat(20)}1${' in (1, 2))'.repeat(20)}`, /too complex/],
      [`select 1 from ${WIDE}${', w'.repeat(20)})`, /too complex/],
      [`select 1 from ${WIDE}${' natural join w'.repeat(20)})`, /too complex/],
      [`select ${'1,'.repeat(9900)}1`, /from 1 to 1600 columns/],
      ['select id year from staff', /Write as before an alias/],
      ["select name as 'Who' from staff", /alias in double quotes/],
      ['select 1 from staff s join bonuses b where s.id = b.id', /its own on, or write cross join/],
    ])('refuses %.60s', async (sql, message) => {
      await db.run(STAFF);
      expect((await (await serve(db, HIDING)).query(sql)).error).toMatch(message);
    });

    test('treats what is hidden as what does not exist', async () => {
      await db.run(STAFF);
      const { query } = await serve(db, HIDING);
      for (const [sql, hidden] of [
        ['select ? from staff', 'pay'],
        ['select id from staff s order by s.?', 'api_token'],
        ['select 1 from staff join bonuses using (?)', 'pay'],
        ['select count(*) from ?', 'vault'],
      ]) {
        const { error } = await query(sql.replace('?', hidden));
        expect({ error: error.replace(hidden, 'nope') }).toEqual(
          await query(sql.replace('?', 'nope')),
        );
      }
      expect((await query('select * from staff natural join bonuses')).rows).toEqual([
        [1, 'Ann', 5],
      ]);
      expect((await query('select * from staff s(a, b, c)')).error).toMatch(
        /3 names for 2 columns/,
      );
      // The database would take this for the nearer table's hidden column.
      const outer = await query('select (select pay from staff where id = 1) from bonuses');
      expect(outer.rows).toEqual([[5]]);
    });

    test('runs no condition on the rows that a view filters out', async () => {
      await db.run(`${STAFF}; create view juniors as select name, pay from staff
        where id in (select id + 1 from bonuses) and length(name) + length(name) + length(name) > 0`);
      const { query } = await serve(db, { query: true, tables: ['juniors'] });
      const failsOn9000 =
        db.dialect === 'SQLite' ? "json(iif(pay = 9000, '{', '1')) = '1'" : '1 / (pay - 9000) = 0';
      expect((await query(`select name from juniors where ${failsOn9000}`)).rows).toEqual([
        ['Bob'],
      ]);
    });

    test('keeps its whole answer to maxChars', async () => {
      await db.run(`create table t as select n, '${'x'.repeat(100)}' as note from ${upTo(900)}`);
      const select = (count: number) =>
        `select ${Array.from({ length: count }, (_, n) => `n as ${'long'.repeat(10)}${n}`)} from t`;
      for (const [query, sql, most] of [
        [true, 'select * from t', 30_000],
        [{ maxChars: 1000 }, select(12), 1000],
      ]) {
        const { request } = await serve(db, { query });
        const { content } = await request('tools/call', { name: 'query_db', arguments: { sql } });
        const { rows, notes } = JSON.parse(content[0].text);
        expect(content[0].text.length).toBeLessThanOrEqual(most);
        expect(content[0].text.length).toBeGreaterThan(most * 0.9);
        expect(notes).toEqual([expect.stringContaining(`offset ${rows.length}.`)]);
      }
      const { query } = await serve(db, { query: { maxChars: 1000 } });
      expect((await query(select(30))).error).toContain('Select fewer columns');
    });

    test('cuts rows, bytes and values, and says so', async () => {
      await db.run(`create table t as select n, '${'é'.repeat(100)}' as note from ${upTo(50)}`);
      const { query } = await serve(db, { query: true, maxRows: 20, maxBytes: 1000 });
      expect((await query('select n from t where n <= 20')).notes).toBeUndefined();

      const endless =
        'with recursive c(n) as (select 1 union all select n + 1 from c) select n from c';
      const many = await query(endless);
      expect(many.rows.flat()).toEqual(Array.from({ length: 20 }, (_, index) => index + 1));
      expect(many.notes).toEqual([expect.stringContaining('cut at 20 rows')]);

      const wide = await query('select note from t');
      expect(wide.rows).toHaveLength(4);
      expect(wide.notes).toEqual([expect.stringContaining('cut at 1000 bytes')]);

      const long = await query(`select string_agg(note, '"') as notes from t`);
      expect(long.rows).toEqual([[{ cut: true, start: expect.stringMatching(/^é{100}"é+$/) }]]);
      expect(long.notes).toEqual([expect.stringContaining('were cut in notes')]);
    });
  });
}
