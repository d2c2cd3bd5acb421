import type { A_Const, FuncCall, Node } from 'libpg-query';
import { identifier } from '../names.ts';
import { call, clock } from './calls.ts';
import { columnsOf, commonWriters, number, operation, subLink } from './expressions.ts';
import type { Grammar } from './grammar.ts';
import {
  COLLATIONS,
  FUNCTIONS,
  OPERATORS,
  TABLE_FUNCTIONS,
  TEXT_SEARCH,
} from './postgres-lists.ts';
import { typeName } from './postgres-types.ts';
import { notOffered } from './refusals.ts';
import type { Scope, Writers } from './scope.ts';
import { builtInName, nameParts } from './tree.ts';

export const POSTGRES: Grammar = {
  name: 'PostgreSQL',
  functions: FUNCTIONS,
  tableFunctions: TABLE_FUNCTIONS,
  operators: OPERATORS,
  collations: COLLATIONS,
  noLimit: 'all',
  key: (name) => name,
  resultName: ({ name, val }) => name ?? nameOf(val) ?? '?column?',
};

export const POSTGRES_WRITERS: Writers = {
  ...commonWriters(),
  A_Const: constant,
  A_Expr: operation,
  SubLink: subLink,
  FuncCall: functionCall,
  NamedArgExpr: ({ name = '', arg }, scope) => `${identifier(name)} => ${scope.expression(arg)}`,
  SQLValueFunction: (node) => clock(node, /^(current_date|(current_|local)time)/),
  TypeCast: ({ arg, typeName: type = {} }, scope) =>
    `cast(${scope.expression(arg)} as ${typeName(type, scope)})`,
  BooleanTest: ({ arg, booltesttype = '' }, scope) =>
    `(${scope.expression(arg)} ${booltesttype.replaceAll('_', ' ')})`,
  MinMaxExpr: ({ op, args }, scope) =>
    `${op === 'IS_LEAST' ? 'least' : 'greatest'}(${scope.expressions(args)})`,
  GroupingFunc: ({ args }, scope) => `grouping(${scope.expressions(args)})`,
  A_ArrayExpr: ({ elements }, scope) => `array[${scope.expressions(elements)}]`,
  RowExpr({ args = [] }, scope) {
    const fields = args.flatMap((arg) => {
      if (!('ColumnRef' in arg)) return scope.expression(arg);
      const columns = columnsOf(arg.ColumnRef, scope);
      scope.statement.use(...columns);
      return columns.map(({ sql }) => sql);
    });
    return `row(${fields})`;
  },
  A_Indirection({ arg, indirection = [] }, scope) {
    const subscripts = indirection.map((step) => {
      // `(x).f` calls the function f where x has no such field, and types are not known here.
      if (!('A_Indices' in step))
        throw notOffered('A field, as in (x).f,', "Write to_jsonb(x) ->> 'f'.");
      const { is_slice, lidx, uidx } = step.A_Indices;
      const [low, high] = [lidx, uidx].map((index) => (index ? scope.expression(index) : ''));
      return is_slice ? `[${low}:${high}]` : `[${high}]`;
    });
    return `((${scope.expression(arg)})${subscripts.join('')})`;
  },
};

function constant(node: A_Const, scope: Scope): string {
  if (node.isnull) return 'null';
  if (node.boolval) return node.boolval.boolval ? 'true' : 'false';
  if (!node.sval) return number(node, scope);
  const { sval = '' } = node.sval;
  scope.statement.weigh(sval.length >> 3);
  // This form means the same whatever `standard_conforming_strings` says.
  return `E'${sval.replace(/['\\]/g, '$&$&')}'`;
}

function functionCall(node: FuncCall, scope: Scope): string {
  const name = builtInName(node.funcname);
  const [first, second] = node.args ?? [];
  if (TEXT_SEARCH.has(name) && second) {
    const language = first && 'A_Const' in first ? first.A_Const.sval?.sval : undefined;
    if (!/^\w+$/.test(language ?? ''))
      throw notOffered('That configuration', `Write it as in ${name}('english', …).`);
  }
  // A name is pinned only where SQL's own syntax pins it, so that citext's functions are found.
  return call(name, node, scope, node.funcname?.length === 2 ? 'pg_catalog.' : '');
}

/** The name that PostgreSQL gives a result with no alias, by which a query may refer to it. */
function nameOf(node: Node | undefined, isTop = true): string | undefined {
  if (!node) return undefined;
  if ('ColumnRef' in node) return nameParts(node.ColumnRef.fields).findLast(Boolean);
  if ('FuncCall' in node) return builtInName(node.FuncCall.funcname);
  if ('A_Indirection' in node) return nameOf(node.A_Indirection.arg, isTop);
  if ('CollateClause' in node) return nameOf(node.CollateClause.arg, isTop);
  if ('CoalesceExpr' in node) return 'coalesce';
  if ('GroupingFunc' in node) return 'grouping';
  if ('A_ArrayExpr' in node) return 'array';
  if ('RowExpr' in node) return 'row';
  if ('MinMaxExpr' in node) return node.MinMaxExpr.op?.slice('IS_'.length).toLowerCase();
  if ('SQLValueFunction' in node) return clock(node.SQLValueFunction, /^/).replace(/\(.*/, '');
  if ('A_Expr' in node) return node.A_Expr.kind === 'AEXPR_NULLIF' ? 'nullif' : undefined;
  if ('SubLink' in node) {
    const { subLinkType = '', subselect } = node.SubLink;
    if (subLinkType !== 'EXPR_SUBLINK')
      return /^(exists|array)/.exec(subLinkType.toLowerCase())?.[0];
    const [target] =
      (subselect && 'SelectStmt' in subselect && subselect.SelectStmt.targetList) || [];
    return target && 'ResTarget' in target
      ? (target.ResTarget.name ?? nameOf(target.ResTarget.val))
      : undefined;
  }
  // These two take the name of what is inside them, and their own only at the top.
  const weak = (name: string) => (isTop ? name : undefined);
  if ('CaseExpr' in node) return nameOf(node.CaseExpr.defresult, false) ?? weak('case');
  if (!('TypeCast' in node)) return undefined;
  return nameOf(node.TypeCast.arg, false) ?? weak(builtInName(node.TypeCast.typeName?.names));
}
