import type { Column } from '../catalog/table.ts';
import { invalid } from '../errors.ts';
import { splitList } from './list-syntax.ts';

type Comparison = 'eq' | 'neq' | 'gt' | 'gte' | 'lt' | 'lte';

type Test =
  | { readonly operator: Comparison; readonly value: string }
  | { readonly operator: 'in'; readonly values: readonly string[] }
  /** The pattern is in the form of SQL, with `\` to escape. */
  | { readonly operator: 'ilike'; readonly pattern: string }
  | { readonly operator: 'is'; readonly what: 'null' | 'not_null' | 'true' | 'false' };

export interface Filter {
  readonly column: Column;
  /** As it was written, such as `gt.100`, `not.is.null`, or a bare value. */
  readonly text: string;
  readonly isNegated: boolean;
  readonly test: Test;
}

export const OPERATORS =
  'The operators are eq, neq, gt, gte, lt, lte, ilike, in and is, as in gt.100, ilike.*text*, in.(a,b) or is.null. Put not. before one to negate it.';

const FILTER = /^(not\.)?(eq|neq|gte?|lte?|ilike|in|is)\.(.*)$/s;
/** Operators from elsewhere. Taken as a value, one would find nothing and give no reason. */
const UNSUPPORTED =
  /^([a-z]+\((any|all)\)|not|like|i?match|isdistinct|(pl|ph|w)?fts(\(\w+\))?|cs|cd|ov|sl|sr|nx[lr]|adj|ne|ge|le|nin|between|contains|regex)\./;

export function hasOperator(text: string): boolean {
  return FILTER.test(text);
}

export function parseFilter(column: Column, text: string): Filter {
  const refuse = (problem: string): never => {
    throw invalid(`${column.name}=${text}: ${problem} For that very text, write eq.${text}`);
  };
  if (UNSUPPORTED.test(text) && !hasOperator(text)) refuse(`unknown operator. ${OPERATORS}`);
  const [, not, operator = 'eq', value = text] = FILTER.exec(text) ?? [];

  const parseTest = (): Test => {
    switch (operator) {
      case 'is':
        return (
          parseIs(column, value.toLowerCase()) ??
          refuse('after is comes null or not_null, or for a boolean true or false.')
        );
      case 'ilike':
        return { operator, pattern: toPattern(value) };
      case 'in': {
        const [, list] =
          /^\(\s*(?!\s)(.*)\)$/s.exec(value) ?? refuse('in takes a list, as in in.(a,b,"c,d").');
        return { operator, values: list ? splitList(list) : [] };
      }
      default:
        return { operator: operator as Comparison, value };
    }
  };
  return { column, text, isNegated: Boolean(not), test: parseTest() };
}

function parseIs({ kind }: Column, what: string): Test | undefined {
  if (what === 'null' || what === 'not_null') return { operator: 'is', what };
  if (kind !== 'boolean') return undefined;
  if (what === 'unknown') return { operator: 'is', what: 'null' };
  return what === 'true' || what === 'false' ? { operator: 'is', what } : undefined;
}

/** `*` stands for `%`, which a URI would need escaped. A backslash at the end is itself. */
function toPattern(value: string): string {
  return value.replace(/\\.|\*|\\$/gs, (part) => ({ '*': '%', '\\': '\\\\' })[part] ?? part);
}

/** Notes on where a filter may not say what was meant. */
export function doubtsAbout({ column, text, isNegated, test }: Filter, isEmpty: boolean): string[] {
  if (column.kind !== 'text') return [];
  // A list, a range or a negation finds rows even where a value of it is misspelt.
  if (!isEmpty && !isNegated && (test.operator === 'eq' || test.operator === 'ilike')) return [];
  const quoted = valuesOf(test).find((value) => /^(["']).*\1$/s.test(value));
  if (quoted) return [`The quotes in ${quoted} were taken as a part of the value. Leave them out.`];
  if (text.includes('+') && (isEmpty || /^(in|neq|not)\./.test(text)))
    return ['A + is not a space here. Write a space as %20.'];
  if (!isEmpty) return [];
  if (/^(n?eq\.)?null$/i.test(text)) return [`For a null, write ${column.name}=is.null.`];
  if (hasOperator(text)) return [];
  if (/^([a-z]+\.|[<>!=])/i.test(text))
    return [`"${text}" was taken as the value of ${column.name}. ${OPERATORS}`];
  return text.includes('*') ? [`For a pattern, write ${column.name}=ilike.${text}`] : [];
}

function valuesOf(test: Test): readonly string[] {
  if (test.operator === 'is') return [];
  if (test.operator === 'in') return test.values;
  return [test.operator === 'ilike' ? test.pattern : test.value];
}
