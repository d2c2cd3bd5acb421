import type { Column, Table } from '../catalog/table.ts';
import type { Bind, Cell, Row, Session, Syntax } from '../dialect.ts';
import { invalid } from '../errors.ts';
import { identifier, offer } from '../names.ts';

/** A column of the table that a statement reads. */
export function reference({ name }: Column): string {
  return `t.${identifier(name)}`;
}

/** Where a bound value came from. */
interface Origin {
  readonly column: Column;
  readonly text: string;
}

/** The bound values of one statement, each with its column, so that a bad one can be named. */
export class Statement {
  readonly syntax: Syntax;
  readonly #session: Session;
  readonly #values: Cell[] = [];
  readonly #origins: (Origin | undefined)[] = [];
  readonly #compared = new Set<Column>();

  constructor(session: Session) {
    this.#session = session;
    this.syntax = session.syntax;
  }

  source(table: Table): string {
    return `${this.syntax.source(table)} t`;
  }

  /** A column, to compare or order by. */
  operand(column: Column): string {
    this.#compared.add(column);
    return this.syntax.operand(column);
  }

  /** A value that belongs to no column. */
  readonly bind: Bind = (value) => this.#bind(value);

  /** Binds what is made of a client's text for a column. */
  bindFor(column: Column, text: string): Bind {
    return (value) => this.#bind(value, { column, text });
  }

  /** A value of a column, as a client wrote it. */
  value(column: Column, text: string): string {
    return this.syntax.value(column, text, this.bindFor(column, text));
  }

  /** A value of a column, as a cursor holds it. */
  mark(column: Column, text: string): string {
    return this.syntax.fromMark(column, text, this.bindFor(column, text));
  }

  /** `advice` follows the message about a value that does not fit its column. */
  async run(text: string, advice = '', key?: readonly Column[]): Promise<readonly Row[]> {
    try {
      return await this.#session.query(text, this.#values, key);
    } catch (error) {
      const blamed = this.syntax.blame(error);
      if (blamed === undefined) throw error;
      throw (
        (blamed === 'comparison' ? this.#badComparison() : this.#badValue(blamed, advice)) ?? error
      );
    }
  }

  #bind(value: Cell, origin?: Origin): string {
    this.#origins.push(origin);
    return this.syntax.parameter(this.#values.push(value));
  }

  #badValue(number: number, advice: string): Error | undefined {
    const origin = this.#origins[number - 1];
    if (!origin) return undefined;
    const { column, text } = origin;
    const choices = column.enumValues ? ` Its values are: ${offer(column.enumValues, text)}.` : '';
    return invalid(
      `"${text}" is not a valid value for ${column.name}, of type ${column.type}.${choices}${advice}`,
    );
  }

  #badComparison(): Error | undefined {
    const doubtful = [...this.#compared].filter(({ isOrdered }) => !isOrdered);
    if (doubtful.length === 0) return undefined;
    const names = doubtful.map(({ name, type }) => `${name} (${type})`).join(' or ');
    return invalid(`${names} cannot be compared or ordered. Filter it with ilike or is.`);
  }
}
