import type { Column, Table } from '../catalog/table.ts';
import type { Query, Row } from '../database/driver.ts';
import { identifier } from '../database/sql.ts';
import { sqlState } from '../database/sql-errors.ts';
import { invalid } from '../errors.ts';
import { offer } from '../names.ts';

const UNDEFINED_OPERATOR = /^42(883|725|P22)$/;
/** The categories of types that have an order, and the types outside them that do. */
const ORDERED_CATEGORIES = 'BDEINRSTV';
const ORDERED_TYPES = ['uuid', 'bytea', 'jsonb'];

export function isSurelyOrdered({ category, element }: Column): boolean {
  return ORDERED_CATEGORIES.includes(category) || ORDERED_TYPES.includes(element);
}

export function source({ schema, bareName }: Table): string {
  return `${identifier(schema)}.${identifier(bareName)} t`;
}

/** A column of the table that `source` names. */
export function reference({ name }: Column): string {
  return `t.${identifier(name)}`;
}

/** The bound values of one statement, each with its column, so that a bad one can be named. */
export class Statement {
  readonly #bound: { value: string; column: Column | undefined }[] = [];
  readonly #compared = new Set<Column>();

  /** A column, to compare or order by. A domain over an enum has no operators of its own. */
  operand(column: Column): string {
    this.#compared.add(column);
    const needsCast = column.category === 'E' && column.type !== column.baseType;
    return needsCast ? `${reference(column)}::${column.baseType}` : reference(column);
  }

  /** A value of a column's type, or without a column, text. */
  bind(value: string, column?: Column): string {
    const parameter = `$${this.#bound.push({ value, column })}`;
    return column?.category === 'C' ? `${parameter}::${column.baseType}` : parameter;
  }

  /** `advice` follows the message about a value that does not fit its column. */
  async run(query: Query, text: string, advice = ''): Promise<Row[]> {
    const values = this.#bound.map(({ value }) => value);
    if (values.some((value) => value.includes('\0')))
      throw invalid('A value cannot hold a NUL character.');
    try {
      return await query(text, values);
    } catch (error) {
      throw this.#badValue(error, advice) ?? this.#badComparison(error) ?? error;
    }
  }

  #badValue(error: unknown, advice: string): Error | undefined {
    if (!/^(22|42601)/.test(sqlState(error) ?? '')) return undefined;
    // The context ends by naming the parameter, in whatever language the database speaks.
    const [, number] = /\$(\d+)(?: = .*)?$/s.exec(Reflect.get(error as Error, 'where')) ?? [];
    const { value, column } = this.#bound[Number(number) - 1] ?? {};
    if (!column) return undefined;
    const choices = column.enumValues ? ` Its values are: ${offer(column.enumValues, value)}.` : '';
    return invalid(
      `"${value}" is not a valid value for ${column.name}, of type ${column.type}.${choices}${advice}`,
    );
  }

  #badComparison(error: unknown): Error | undefined {
    const doubtful = [...this.#compared].filter((column) => !isSurelyOrdered(column));
    if (doubtful.length === 0 || !UNDEFINED_OPERATOR.test(sqlState(error) ?? '')) return undefined;
    const names = doubtful.map(({ name, type }) => `${name} (${type})`).join(' or ');
    return invalid(`${names} cannot be compared or ordered. Filter it with ilike or is.`);
  }
}
