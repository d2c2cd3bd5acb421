import fc from 'fast-check';
import { expect } from 'vitest';

/**
 * Two databases that show the same. The first has more columns, tables and rows behind that, and the
 * values in them are those on which the generated expressions fail.
 */
const WORLDS = [
  `create table staff (id integer primary key, salary integer, name text, api_token text unique, n integer);
  insert into staff values (1, 9000, 'a', 'z', 1), (2, 5, '2', '{', null), (3, 1, 'c', 'b', 2);
  create table vault (id integer, name text); insert into vault values (1, 'gold');
  create table pay (id integer, name text, n integer, rank text);
  insert into pay values (1, '1', 3, 'junior'), (2, '{', 9000, 'senior'), (3, '7', 1, 'junior');
  create table notes (id integer, name text, n integer, salary integer, tenant text);
  insert into notes values (1, '5', 1, 5, 'acme'), (3, '6', 2, 1, 'acme')`,
  `create table staff (id integer primary key, name text, n integer, bonus integer);
  insert into staff values (1, 'a', 1, 0), (2, '2', null, 9000), (3, 'c', 2, 7);
  create table pay (id integer, name text, n integer, rank text);
  insert into pay values (1, '1', 3, 'junior'), (3, '7', 1, 'junior');
  create table notes (id integer, name text, n integer, salary integer, tenant text);
  insert into notes values (1, '5', 1, 5, 'acme'), (3, '6', 2, 1, 'acme')`,
];
const HIDDEN = ['staff.salary', 'staff.bonus'];
/** Both databases would test a subquery last, after the query's own conditions. */
const VIEW = `create view juniors as select id, name, n from pay where (select lower(upper(lower(rank)))) = 'junior'`;
/** For Postgres, where `notes` is under row-level security. */
const OTHER_TENANT = `insert into notes values (2, '{', 9000, 9000, 'globex')`;

const oneOf = (list: string) => fc.constantFrom(...list.split(' '));
/** Fills each `?` of a form with one of the parts. */
const form = (text: string, ...parts) =>
  fc.tuple(...parts).map((values) => text.replace(/\?/g, () => values.shift()));
const rarely = (usual, rare) =>
  fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: rare, weight: 1 });

function queries(dialect: string) {
  const isSqlite = dialect === 'SQLite';
  const table = rarely(
    oneOf('staff staff juniors juniors notes'),
    oneOf('vault pay w pg_class sqlite_master'),
  );
  const name = rarely(
    oneOf('id n'),
    oneOf('salary salary bonus api_token rank rowid ctid xmin to_json a'),
  );
  const column = rarely(form('a.?', name), fc.oneof(name, form('b.?', name)));
  const failing = isSqlite
    ? [form("length(json(iif(? = 9000, '{', '1')))", column), fc.constant('length(json(a.name))')]
    : [form('1 / (? - 9000)', column), fc.constant('cast(a.name as integer)')];
  const { value, test } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      column,
      ...failing,
      form('coalesce(?, ?)', tie('value'), column),
      form('case when ? then 1 else ? end', tie('test'), column),
      form('(select max(?) from ? c where c.id >= ?)', name, table, column),
    ),
    test: fc.oneof(
      { maxDepth: 2 },
      form('? ? ?', tie('value'), oneOf('= < <>'), oneOf('0 1 9000')),
      form('? in (select ? from ?)', column, name, table),
      form('(? or ?)', tie('test'), tie('test')),
    ),
  }));
  const join = oneOf('inner left right full');
  const source = fc.oneof(
    form('? a', table),
    form('? a natural ? join ? b', table, join, table),
    form('? a ? join ? b using (?)', table, join, table, name),
    form('? a join ? b on ?', table, table, test),
    form('(select * from ?) a', table),
    form('? a(id, name, ?)', table, oneOf('n n,x')),
  );
  const wholeRows = isSqlite ? [] : [oneOf('a to_json(a.*) a::text row(a.*)')];
  const list = fc.oneof(
    oneOf('* a.* count(*)'),
    value,
    form('sum(?) over (order by a.id)', value),
    ...wholeRows,
  );
  const select = form(
    'select ? from ? where ?',
    list,
    source,
    fc.oneof(fc.constant('1 = 1'), test),
  );
  return fc.oneof(
    select,
    select,
    form('with ? as (select * from ?) ?', oneOf('w vault'), table, select),
    form('select ? from ? union select * from (select ? from ? a) u', value, source, value, table),
  );
}

/** `opens` each set up a database with some SQL, and give a client for the options. */
export async function expectNoDifference(dialect: string, opens, numRuns = 1500) {
  const clients = [];
  for (const [index, open] of opens.entries()) {
    const extra = dialect === 'PostgreSQL' && index === 0 ? `; ${OTHER_TENANT}` : '';
    const options = {
      query: true,
      tables: ['staff', 'juniors', 'notes'],
      hideColumns: [HIDDEN[index]],
    };
    clients.push(await open(`${WORLDS[index]}; ${VIEW}${extra}`, options));
  }

  const outcomes = { answered: 0, refused: 0 };
  const agree = async (sql) => {
    const [one, other] = await Promise.all(clients.map(({ query }) => query(sql)));
    // Without an order, the plan decides it.
    for (const { rows } of [one, other])
      rows?.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
    expect(one).toEqual(other);
    outcomes[one.error ? 'refused' : 'answered']++;
  };
  await fc.assert(fc.asyncProperty(queries(dialect), agree), { seed: 3, numRuns });
  expect(outcomes.answered).toBeGreaterThan(numRuns / 3);
  expect(outcomes.refused).toBeGreaterThan(numRuns / 10);
}
