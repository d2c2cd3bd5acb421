import type { Column } from '../catalog/table.ts';
import { invalid } from '../errors.ts';
import { splitList } from './list-syntax.ts';
import { reference, type Statement } from './statement.ts';
import { readValue } from './values.ts';

export interface Filter {
  readonly column: Column;
  /** Such as `gt.100`, `not.is.null`, or a bare value. */
  readonly text: string;
}

export const OPERATORS =
  'The operators are eq, neq, gt, gte, lt, lte, ilike, in and is, as in gt.100, ilike.*text*, in.(a,b) or is.null. Put not. before one to negate it.';

const COMPARISONS: Record<string, string> = {
  eq: '=',
  neq: '<>',
  gt: '>',
  gte: '>=',
  lt: '<',
  lte: '<=',
};
const FILTER = /^(not\.)?(eq|neq|gte?|lte?|ilike|in|is)\.(.*)$/s;
/** Operators from elsewhere. Taken as a value, one would find nothing and give no reason. */
const UNSUPPORTED =
  /^([a-z]+\((any|all)\)|not|like|i?match|isdistinct|(pl|ph|w)?fts(\(\w+\))?|cs|cd|ov|sl|sr|nx[lr]|adj|ne|ge|le|nin|between|contains|regex)\./;

export function hasOperator(text: string): boolean {
  return FILTER.test(text);
}

export function condition({ column, text }: Filter, statement: Statement): string {
  const refuse = (problem: string): never => {
    throw invalid(`${column.name}=${text}: ${problem} For that very text, write eq.${text}`);
  };
  if (UNSUPPORTED.test(text) && !hasOperator(text)) refuse(`unknown operator. ${OPERATORS}`);
  const [, not, operator = 'eq', value = text] = FILTER.exec(text) ?? [];
  const bind = (item: string) => statement.bind(readValue(column, item), column);

  const test = (): string => {
    switch (operator) {
      case 'is':
        return (
          isTest(column, value.toLowerCase()) ??
          refuse('after is comes null or not_null, or for a boolean true or false.')
        );
      case 'ilike':
        return `${reference(column)}::text ilike ${statement.bind(toPattern(value))}`;
      case 'in': {
        const [, list] =
          /^\(\s*(?!\s)(.*)\)$/s.exec(value) ?? refuse('in takes a list, as in in.(a,b,"c,d").');
        return list ? `${statement.operand(column)} in (${splitList(list).map(bind)})` : 'false';
      }
      default:
        return `${statement.operand(column)} ${COMPARISONS[operator]} ${bind(value)}`;
    }
  };
  return not ? `not (${test()})` : test();
}

/** Unlike `is null`, this is not also true of a composite value whose fields are null. */
export function nullTest(column: Column, isNull: boolean): string {
  return `${reference(column)} is ${isNull ? 'not ' : ''}distinct from null`;
}

function isTest(column: Column, value: string): string | undefined {
  if (value === 'null' || value === 'not_null') return nullTest(column, value === 'null');
  const truth = ['true', 'false', 'unknown'].find((word) => word === value);
  return truth && column.category === 'B' ? `${reference(column)} is ${truth}` : undefined;
}

/** `*` stands for `%`, which a URI would need escaped. A backslash at the end is itself. */
function toPattern(value: string): string {
  return value.replace(/\\.|\*|\\$/gs, (part) => ({ '*': '%', '\\': '\\\\' })[part] ?? part);
}
