import { type Bind, identifier, reference, type Syntax } from '@mcp-resources/database';
import type { Column } from '../catalog/types.ts';
import { sqlState } from '../errors.ts';
import { readValue, selectValue, toValue } from './values.ts';

const UNDEFINED_OPERATOR = /^42(883|725|P22)$/;

const asText = (column: Column) => `${reference(column)}::text`;

/** The role cannot reach such a type's operators by name, but arrays of it compare by them. */
const needsArray = ({ operatorSchema, mayUseSchema }: Column) => operatorSchema && !mayUseSchema;

function operand(column: Column): string {
  const { category, type, baseType } = column;
  const value = reference(column);
  // To look a name up would tell a hidden table from one that does not exist.
  if (baseType === 'regclass') return asText(column);
  if (needsArray(column))
    return `case when ${value} is not null then array[coalesce(${value}, null)] end`;
  // A domain over an enum has no operators of its own.
  return category === 'E' && type !== baseType ? `${value}::${baseType}` : value;
}

function bindAs(column: Column, text: string, bind: Bind): string {
  const { category, baseType } = column;
  if (needsArray(column)) return `array[coalesce(${bind(text)}, ${reference(column)})]`;
  // Their operators would take the value for a record, or for an oid.
  const needsCast = category === 'C' || /^reg(?!class)[a-z]+$/.test(baseType);
  return needsCast ? `${bind(text)}::${baseType}` : bind(text);
}

/** The SQL and the values of Postgres. */
export const SYNTAX: Syntax<Column> = {
  source: ({ schema, bareName }) => `${identifier(schema)}.${identifier(bareName)}`,
  parameter: (number) => `$${number}`,

  operand,
  value: (column, text, bind) => bindAs(column, readValue(column, text), bind),
  // Unlike `is null`, this is not also true of a composite value whose fields are null.
  nullTest: (column, isNull) => `${reference(column)} is ${isNull ? 'not ' : ''}distinct from null`,
  ilike(column, pattern, bind) {
    const isZoned = column.element === 'timestamptz' && column.category === 'D';
    const text = isZoned ? `(timezone('UTC', ${reference(column)}) || '+00')` : asText(column);
    return `${text} ilike ${bind(pattern)}`;
  },

  mark: (column) => `(${asText(column)} collate "C")`,
  fromMark: bindAs,
  digest: (column) => `hashtextextended(${asText(column)} collate "C", 0)::text`,
  byteLength: (sql) => `octet_length(${sql})`,
  keyText(column) {
    const value = reference(column);
    if (column.baseType === 'bytea') return `translate(encode(${value}, 'base64'), chr(10), '')`;
    return column.category === 'D' ? `(to_json(${value}) #>> '{}')` : asText(column);
  },

  select: (column, maxBytes) => selectValue(column, maxBytes),
  toValue: (column, cell) => toValue(column, String(cell)),

  blame(error) {
    const state = sqlState(error);
    if (state === undefined) return undefined;
    // The context ends by naming the parameter, in whatever language the database speaks.
    const [, number] = /\$(\d+)(?: = .*)?$/s.exec(Reflect.get(error as Error, 'where')) ?? [];
    if (number) return Number(number);
    return UNDEFINED_OPERATOR.test(state) ? 'comparison' : undefined;
  },
};

/** For `SQL_ASCII`. A stray byte can be shown as �, but in a cursor that would skip rows, so it fails. */
export const RAW_TEXT_SYNTAX: Syntax<Column> = {
  ...SYNTAX,
  mark: (column) => `convert_from(convert_to(${SYNTAX.mark(column)}, 'SQL_ASCII'), 'UTF8')`,
};

/** Gives the text of the values that an extension would turn into JSON. */
export function withoutJsonCasts(syntax: Syntax<Column>): Syntax<Column> {
  return {
    ...syntax,
    select: (column, maxBytes) =>
      selectValue(column, maxBytes, column.castsToJson ? asText(column) : undefined),
  };
}
