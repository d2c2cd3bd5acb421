// A page goes on from the last row of the one before, which is known by its marks, one for each
// term of the order: null, `=` and the value, or for a value too long for a URI, `#` and its hash.
import type { Table } from '../catalog/table.ts';
import type { Query, Row } from '../database/driver.ts';
import { invalid } from '../errors.ts';
import { nullTest } from './filters.ts';
import type { Term } from './order.ts';
import { reference, Statement, source } from './statement.ts';

const MOST_BYTES_OF_MARKS = 1500;

const hashOf = (value: string) => `'#' || hashtextextended(${value}::text collate "C", 0)`;

export function selectMarks(table: Table, terms: readonly Term[]): string[] {
  const room = Math.floor(MOST_BYTES_OF_MARKS / terms.length);
  return terms.map(({ column }) => {
    const value = reference(column);
    const whole = `'=' || ${value}::text collate "C"`;
    if (table.key.includes(column)) return whole;
    return `case when octet_length(${value}::text) <= ${room} then ${whole} else ${hashOf(value)} end`;
  });
}

export function areMarks(table: Table, terms: readonly Term[], marks: unknown): marks is Row {
  if (!Array.isArray(marks) || marks.length !== terms.length) return false;
  return terms.every(({ column }, index) => {
    const mark = marks[index];
    const kind = typeof mark === 'string' ? mark[0] : mark;
    return kind === '=' || (!table.key.includes(column) && (kind === null || kind === '#'));
  });
}

/**
 * Conditions that together pick the rows after the marked one, each row once. Every one of them is
 * a range of an index on the order, which joined by `or` they would not be.
 */
export function rangesAfter(
  table: Table,
  terms: readonly Term[],
  marks: Row,
  statement: Statement,
): string[] {
  const places = terms.map((term, index) => {
    const { column } = term;
    const mark = marks[index];
    const value = mark?.startsWith('#')
      ? `(select ${statement.operand(column)} ${fromMarkedRow(table, terms, marks, statement)})`
      : mark && statement.bind(mark.slice(1), column);
    const operand = statement.operand(column);
    const isEqual = value ? `${operand} = ${value}` : nullTest(column, true);
    return { ...term, operand, value, isEqual };
  });

  return places.flatMap(({ column, value, isDescending, hasNullsFirst }, index) => {
    const tests: string[] = [];
    if (value ? column.isNullable && !hasNullsFirst : hasNullsFirst)
      tests.push(nullTest(column, Boolean(value)));

    // Neighbours with values and one direction are compared at once, as a row.
    const joins = (other?: (typeof places)[number]) =>
      other?.value && other.isDescending === isDescending;
    if (value && !joins(places[index - 1])) {
      const end = places.findIndex((other, place) => place > index && !joins(other));
      const run = places.slice(index, end < 0 ? undefined : end);
      const [operands, values] = [run.map((one) => one.operand), run.map((one) => one.value)];
      tests.push(`(${operands}) ${isDescending ? '<' : '>'} (${values})`);
    }
    const ties = places.slice(0, index).map(({ isEqual }) => isEqual);
    return tests.map((test) => [...ties, test].join(' and '));
  });
}

/** A long value is looked up in the marked row, so that row must still hold it. */
export async function checkMarkedRow(
  query: Query,
  table: Table,
  terms: readonly Term[],
  marks: Row,
): Promise<void> {
  if (!marks.some((mark) => mark?.startsWith('#'))) return;
  const statement = new Statement();
  const text = `select '' ${fromMarkedRow(table, terms, marks, statement)}`;
  if ((await statement.run(query, text)).length > 0) return;
  throw invalid(
    'The last row of the previous page has changed, and its value in the order was too long to keep. Leave out after to start again, or order by a shorter column.',
  );
}

function fromMarkedRow(
  table: Table,
  terms: readonly Term[],
  marks: Row,
  statement: Statement,
): string {
  const tests = terms.flatMap(({ column }, index) => {
    const mark = marks[index] ?? '';
    if (mark.startsWith('#')) return `${hashOf(reference(column))} = ${statement.bind(mark)}`;
    if (!table.key.includes(column)) return [];
    return `${statement.operand(column)} = ${statement.bind(mark.slice(1), column)}`;
  });
  return `from ${source(table)} where ${tests.join(' and ')}`;
}
