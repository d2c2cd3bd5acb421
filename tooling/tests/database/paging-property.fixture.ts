import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Db, serve } from './harness.fixture.ts';

const OPERATORS = { eq: '=', neq: '<>', gt: '>', gte: '>=', lt: '<', lte: '<=' };

/** Few values in each column, so that there are many ties. A database may add columns of its own types. */
const COLUMNS = {
  n: { type: 'integer', values: ['-1', '0', '7'] },
  word: { type: 'text', values: ['', 'a', 'B', 'é,%/"', 'x'.repeat(2000)] },
};

const cell = ({ type, values }) =>
  fc.constantFrom(
    ...values.map((value) => `'${value}'`),
    ...(type.endsWith('null') ? [] : ['null']),
  );

/** Each of these gives a part of a URI, and the SQL that it should mean. */
const filterOn = (column, { values }) => {
  const value = fc.constantFrom(...values);
  const test = fc.oneof(
    fc
      .tuple(fc.constantFrom(...Object.keys(OPERATORS)), value)
      .map(([operator, value]) => [`${operator}.${value}`, `${OPERATORS[operator]} '${value}'`]),
    fc
      .array(value, { minLength: 1, maxLength: 2 })
      .map((list) => [
        `in.(${list.map((item) => JSON.stringify(item))})`,
        `in (${list.map((item) => `'${item}'`)})`,
      ]),
    fc.constant(['is.null', 'is null']),
    fc.constant(['ilike.*1*', `|| '' like '%1%'`]),
  );
  return fc.tuple(fc.boolean(), test).map(([not, [uri, sql]]) => ({
    uri: `${column}=${not ? 'not.' : ''}${encodeURIComponent(uri)}`,
    sql: `${not ? 'not ' : ''}(${column} ${sql})`,
  }));
};

const termOn = (column) =>
  fc.record({
    column,
    direction: fc.constantFrom('asc', 'desc'),
    nulls: fc.constantFrom('', 'first', 'last'),
  });

export function pagingProperty(db: Db, ownColumns = {}) {
  const columns = { ...COLUMNS, ...ownColumns };
  const name = fc.constantFrom(...Object.keys(columns));
  const filter = name.chain((column) => filterOn(column, columns[column]));
  const term = termOn(name);

  test('filters, order and paging agree with plain SQL', async () => {
    const rows = fc.sample(fc.tuple(...Object.values(columns).map(cell)), { seed: 1, numRuns: 40 });
    await db.run(`
      create table keyed (part integer not null, id integer not null, ${Object.entries(columns).map(([name, { type }]) => `${name} ${type}`)}, primary key (part, id));
      insert into keyed values ${rows.map((cells, id) => `(${id % 3}, ${id}, ${cells})`)};
      create view keyless as select * from keyed`);
    const { pages } = await serve(db);

    const agrees = async (table, filters, terms, limit) => {
      const order = terms.map(
        ({ column, direction, nulls }) => `${column}.${direction}${nulls && `.nulls${nulls}`}`,
      );
      const query = [
        ...filters.map(({ uri }) => uri),
        `order=${order}`,
        `limit=${limit}`,
        'select=id',
      ];
      const found = (await pages(`/${table}/rows?${query.join('&')}`)).flatMap((page) => page.rows);

      const last = terms.at(-1)?.direction ?? 'asc';
      const sorts = terms.map(
        ({ column, direction, nulls }) =>
          `${column} ${direction} nulls ${nulls || (direction === 'asc' ? 'last' : 'first')}`,
      );
      expect(found).toEqual(
        await db.run(`select id from keyed where ${['true', ...filters.map(({ sql }) => sql)].join(' and ')}
          order by ${[...sorts, `part ${last}`, `id ${last}`]}`),
      );
    };
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom('keyed', 'keyed', 'keyless'),
        fc.array(filter, { maxLength: 2 }),
        fc.array(term, { maxLength: 4 }),
        fc.integer({ min: 2, max: 12 }),
        agrees,
      ),
      { seed: 2, numRuns: db.isThorough ? 300 : 10 },
    );
  });
}
