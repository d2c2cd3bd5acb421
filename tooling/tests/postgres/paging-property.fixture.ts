import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Db, serve } from './harness.fixture.ts';

/** Few values in each column, so that there are many ties. */
const COLUMNS = {
  n: { type: 'int', values: ['-1', '0', '7'] },
  word: { type: 'text', values: ['', 'a', 'B', 'é,%/"', 'x'.repeat(2000)] },
  amount: { type: 'numeric', values: ['1.0', '1.00', 'NaN', '0.1'] },
  at: {
    type: 'timestamptz',
    values: ['2024-01-01 00:00:00.000001Z', '2024-01-01 00:00Z', 'infinity'],
  },
  sure: { type: 'float8 not null', values: ['0.1', '0.30000000000000004', '-Infinity'] },
};
const OPERATORS = { eq: '=', neq: '<>', gt: '>', gte: '>=', lt: '<', lte: '<=' };

const name = fc.constantFrom(...Object.keys(COLUMNS));
const cell = ({ type, values }) =>
  fc.constantFrom(
    ...values.map((value) => `'${value}'`),
    ...(type.endsWith('null') ? [] : ['null']),
  );

/** Each of these gives a part of a URI, and the SQL that it should mean. */
const filter = name.chain((column) => {
  const value = fc.constantFrom(...COLUMNS[column].values);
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
    fc.constant(['ilike.*1*', `::text ilike '%1%'`]),
  );
  return fc.tuple(fc.boolean(), test).map(([not, [uri, sql]]) => ({
    uri: `${column}=${not ? 'not.' : ''}${encodeURIComponent(uri)}`,
    sql: `${not ? 'not ' : ''}(${column} ${sql})`,
  }));
});

const term = fc.record({
  column: name,
  direction: fc.constantFrom('asc', 'desc'),
  nulls: fc.constantFrom('', 'first', 'last'),
});

export function pagingProperty(db: Db) {
  test('filters, order and paging agree with plain SQL', async () => {
    const rows = fc.sample(fc.tuple(...Object.values(COLUMNS).map(cell)), { seed: 1, numRuns: 40 });
    await db.run(`
      create table keyed (part int, id int, ${Object.entries(COLUMNS).map(([name, { type }]) => `${name} ${type}`)}, primary key (part, id));
      insert into keyed values ${rows.map((cells, id) => `(${id % 3}, ${id}, ${cells})`)};
      create view keyless as table keyed`);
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
        ({ column, direction, nulls }) => `${column} ${direction} ${nulls && `nulls ${nulls}`}`,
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
