import type { A_Const, A_Expr, ColumnRef, SubLink } from 'libpg-query';
import { identifier } from '../names.ts';
import type { Column } from './columns.ts';
import { notListed, notOffered } from './refusals.ts';
import type { Scope, Writers } from './scope.ts';
import { builtInName, items, nameParts } from './tree.ts';

const DECIMAL = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const BETWEENS: Record<string, string> = {
  AEXPR_BETWEEN: 'between',
  AEXPR_NOT_BETWEEN: 'not between',
  AEXPR_BETWEEN_SYM: 'between symmetric',
  AEXPR_NOT_BETWEEN_SYM: 'not between symmetric',
};

/** Every operator goes through here, also one that syntax such as `in` or `using` calls. */
export function operator(name: string, { statement }: Scope): string {
  const { operators } = statement.grammar;
  if (!operators.has(name)) throw notListed('operator', name, operators);
  statement.uses.operators.add(name);
  return name;
}

/** The one column of `a` or `t.a`, or all of `t.*`. */
export function columnsOf({ fields }: ColumnRef, scope: Scope): readonly Column[] {
  const parts = nameParts(fields);
  const name = parts.pop();
  const qualifier = parts as string[];
  if (name !== undefined) return [scope.column(qualifier, name)];
  const { columns, hasMergedStar } = scope.source(qualifier);
  if (!hasMergedStar) return columns;
  throw notOffered(
    `${qualifier.join('.')}.* beside using or natural in a right or full join`,
    'Name its columns, select a bare *, or join with on.',
  );
}

export function number({ ival, fval }: A_Const, { statement }: Scope): string {
  const digits = ival ? `${ival.ival ?? 0}` : (fval?.fval ?? '').replaceAll('_', '');
  if (!DECIMAL.test(digits)) throw notOffered('That constant', 'Write numbers in decimal.');
  statement.weigh(digits.length >> 3);
  return digits.startsWith('-') ? `(${digits})` : digits;
}

/** The operators that both dialects write alike. */
export function operation(node: A_Expr, scope: Scope): string {
  const { kind = '', lexpr, rexpr } = node;
  const { statement } = scope;
  const before = statement.weight;
  const left = lexpr ? scope.expression(lexpr) : '';
  // The database copies the operands of `between` and `in`, and heeds no time-out while it does.
  const countCopies = (copies: number) => statement.weigh(copies * (statement.weight - before));
  if (BETWEENS[kind]) {
    for (const name of ['<', '<=', '>', '>=']) operator(name, scope);
    countCopies(1);
    const [low, high] = items(rexpr).map((bound) => scope.expression(bound));
    if (kind.endsWith('_SYM')) countCopies(1);
    return `(${left} ${BETWEENS[kind]} ${low} and ${high})`;
  }
  const name = operator(builtInName(node.name), scope);
  if (kind === 'AEXPR_IN') {
    countCopies(items(rexpr).length - 1);
    return `(${left} ${name === '=' ? 'in' : 'not in'} (${scope.expressions(items(rexpr))}))`;
  }

  const right = scope.expression(rexpr);
  if (kind === 'AEXPR_NULLIF') return `nullif(${left}, ${right})`;
  if (kind === 'AEXPR_DISTINCT') return `(${left} is distinct from ${right})`;
  if (kind === 'AEXPR_NOT_DISTINCT') return `(${left} is not distinct from ${right})`;
  if (kind === 'AEXPR_OP_ANY') return `(${left} ${name} any (${right}))`;
  if (kind === 'AEXPR_OP_ALL') return `(${left} ${name} all (${right}))`;
  // The parser gives `like` and `similar to` as the operators that they stand for.
  if (/^AEXPR_(OP|I?LIKE|SIMILAR)$/.test(kind)) return `(${left} ${name} ${right})`;
  throw notOffered(kind);
}

export function subLink(node: SubLink, scope: Scope): string {
  const { subLinkType, testexpr, operName } = node;
  const query = `(${scope.subquery(node.subselect).sql})`;
  if (subLinkType === 'EXPR_SUBLINK') return query;
  if (subLinkType === 'EXISTS_SUBLINK') return `(exists ${query})`;
  if (subLinkType === 'ARRAY_SUBLINK') return `(array${query})`;
  const name = operator(operName ? builtInName(operName) : '=', scope);
  const test = operName ? `${name} ${subLinkType === 'ALL_SUBLINK' ? 'all' : 'any'}` : 'in';
  return `(${scope.expression(testexpr)} ${test} ${query})`;
}

/** The kinds of expression that both dialects write alike. */
export function commonWriters() {
  return {
    ColumnRef(node, scope) {
      const parts = nameParts(node.fields);
      const name = parts.pop();
      const qualifier = parts as string[];
      const column = name === undefined ? scope.row(qualifier) : scope.column(qualifier, name);
      scope.statement.use(column);
      return column.sql;
    },
    BoolExpr({ boolop, args = [] }, scope) {
      const terms = args.map((arg) => scope.expression(arg));
      if (boolop === 'NOT_EXPR') return `(not ${terms[0]})`;
      return `(${terms.join(boolop === 'AND_EXPR' ? ' and ' : ' or ')})`;
    },
    NullTest: ({ arg, nulltesttype }, scope) =>
      `(${scope.expression(arg)} is ${nulltesttype === 'IS_NULL' ? '' : 'not '}null)`,
    CaseExpr({ arg, args, defresult }, scope) {
      if (arg) operator('=', scope);
      const subject = arg ? `${scope.expression(arg)} ` : '';
      const branches = (args ?? []).map((branch) => scope.expression(branch)).join(' ');
      return `(case ${subject}${branches} else ${defresult ? scope.expression(defresult) : 'null'} end)`;
    },
    CaseWhen: ({ expr, result }, scope) =>
      `when ${scope.expression(expr)} then ${scope.expression(result)}`,
    CoalesceExpr: ({ args }, scope) => `coalesce(${scope.expressions(args)})`,
    CollateClause({ arg, collname }, scope) {
      const { collations, key } = scope.statement.grammar;
      const name = key(builtInName(collname));
      if (!collations.has(name)) throw notListed('collation', name, collations);
      return `(${scope.expression(arg)} collate ${identifier(name)})`;
    },
  } satisfies Writers;
}
