// A page goes on from the last row of the one before, which is known by its marks, one for each
// term of the order: null, `=` and the value, or for a value too long for a URI, `#` and its hash.
import type { Table } from '../catalog/table.ts';
import type { Session, Syntax } from '../dialect.ts';
import { invalid } from '../errors.ts';
import type { Term } from './order.ts';
import { Statement } from './statement.ts';

export type Marks = readonly (string | null)[];

const MOST_BYTES_OF_MARKS = 1500;

export function selectMarks(table: Table, terms: readonly Term[], syntax: Syntax): string[] {
  const room = Math.floor(MOST_BYTES_OF_MARKS / terms.length);
  return terms.map(({ column }) => {
    const mark = syntax.mark(column);
    if (table.pagingKey.includes(column)) return `'=' || ${mark}`;
    return `case when ${syntax.byteLength(mark)} > ${room} then '#' || ${syntax.digest(column)} else '=' || ${mark} end`;
  });
}

export function areMarks(table: Table, terms: readonly Term[], marks: unknown): marks is Marks {
  if (!Array.isArray(marks) || marks.length !== terms.length) return false;
  return terms.every(({ column }, index) => {
    const mark = marks[index];
    const kind = typeof mark === 'string' ? mark[0] : mark;
    if (kind === '=') return true;
    // In SQLite, a primary key may hold nulls.
    if (table.pagingKey.includes(column)) return kind === null && column.isNullable;
    return kind === null || kind === '#';
  });
}

/**
 * Conditions that together pick the rows after the marked one, each row once. Every one of them is
 * a range of an index on the order, which joined by `or` they would not be.
 */
export function rangesAfter(
  table: Table,
  terms: readonly Term[],
  marks: Marks,
  statement: Statement,
): string[] {
  const { syntax } = statement;
  const places = terms.map((term, index) => {
    const { column } = term;
    const mark = marks[index];
    const value = mark?.startsWith('#')
      ? `(select ${statement.operand(column)} ${fromMarkedRow(table, terms, marks, statement)})`
      : mark && statement.mark(column, mark.slice(1));
    const operand = statement.operand(column);
    const isEqual = value ? `${operand} = ${value}` : syntax.nullTest(column, true);
    return { ...term, operand, value, isEqual };
  });

  return places.flatMap(({ column, value, isDescending, hasNullsFirst }, index) => {
    const tests: string[] = [];
    if (value ? column.isNullable && !hasNullsFirst : hasNullsFirst)
      tests.push(syntax.nullTest(column, Boolean(value)));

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
  session: Session,
  table: Table,
  terms: readonly Term[],
  marks: Marks,
): Promise<void> {
  if (!marks.some((mark) => mark?.startsWith('#'))) return;
  const statement = new Statement(session);
  const text = `select '' ${fromMarkedRow(table, terms, marks, statement)}`;
  if ((await statement.run(text)).length > 0) return;
  throw invalid(
    'The last row of the previous page has changed, and its value in the order was too long to keep. Leave out after to start again, or order by a shorter column.',
  );
}

function fromMarkedRow(
  table: Table,
  terms: readonly Term[],
  marks: Marks,
  statement: Statement,
): string {
  const tests = terms.flatMap(({ column }, index) => {
    const mark = marks[index] ?? '';
    if (mark.startsWith('#'))
      return `${statement.syntax.digest(column)} = ${statement.bind(mark.slice(1))}`;
    if (!table.pagingKey.includes(column)) return [];
    if (mark === '') return statement.syntax.nullTest(column, true);
    return `${statement.operand(column)} = ${statement.mark(column, mark.slice(1))}`;
  });
  return `from ${statement.source(table)} where ${tests.join(' and ')}`;
}
