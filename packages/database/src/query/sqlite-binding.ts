import type { JoinExpr, Node } from 'libpg-query';
import { invalid } from '../errors.ts';
import { notOffered } from './refusals.ts';
import { PRECEDENCE } from './sqlite-lists.ts';
import type { Text } from './text.ts';
import { builtInName, joinOf } from './tree.ts';

// The text is parsed by PostgreSQL's grammar. Where SQLite's would group it differently, it is refused.

const UNARY = -1;
const COMPARISON = PRECEDENCE.length - 1;

/** How loosely SQLite binds a node's operator, and where that stands. Nothing if it has none. */
function binding(node: Node | undefined): { level: number; location: number } | undefined {
  if (!node) return undefined;
  const at = (level: number, { location = 0 }: { location?: number }) => ({ level, location });
  if ('NullTest' in node) return at(COMPARISON, node.NullTest);
  if ('BooleanTest' in node) return at(COMPARISON, node.BooleanTest);
  if ('SubLink' in node) return node.SubLink.testexpr && at(COMPARISON, node.SubLink);
  if ('BoolExpr' in node) {
    // `a not in (select …)` is given as a `not` in the same place as its `in`.
    const inner = binding(node.BoolExpr.args?.[0]);
    return inner?.location === node.BoolExpr.location ? inner : undefined;
  }
  if (!('A_Expr' in node) || node.A_Expr.kind === 'AEXPR_NULLIF') return undefined;
  const { kind, name, lexpr } = node.A_Expr;
  if (kind !== 'AEXPR_OP') return at(COMPARISON, node.A_Expr);
  const level = PRECEDENCE.findIndex((names) => names.has(builtInName(name)));
  return at(lexpr ? level : UNARY, node.A_Expr);
}

/** Refuses an operand, to the `left` or the `right` of an operator, that needs brackets in SQLite. */
export function demandSameBinding(node: Node, text: Text, left?: Node, right?: Node): void {
  const outer = binding(node);
  if (!outer) return;
  const token = (location: number) => text.tokens[text.indexAt(location)];
  for (const operand of [left, right]) {
    const inner = binding(operand);
    if (!inner || inner.level === UNARY || inner.level < outer.level) continue;
    if (inner.level === outer.level && operand === left) continue;
    const [inside, outside] = [token(inner.location), token(outer.location)];
    if (inside && outside && inside.depth > outside.depth) continue;
    throw invalid(
      `Add brackets where ${inside?.word} stands beside ${outside?.word}: SQLite and standard SQL group them differently.`,
    );
  }
}

/** In standard SQL `intersect` binds more tightly than `union` and `except`, and in SQLite it does not. */
export function demandSameSetOrder(text: Text): void {
  if (!/intersect/i.test(text.sql)) return;
  const earlier: string[] = [];
  for (const { word, depth } of text.tokens) {
    earlier.length = Math.min(earlier.length, depth + 1);
    if (word === 'union' || word === 'except') earlier[depth] = word;
    if (word === 'intersect' && earlier[depth])
      throw invalid(
        `Add brackets or a subquery where intersect follows ${earlier[depth]}: SQLite and standard SQL group them differently.`,
      );
  }
}

/** For what follows a comma in `from`. SQLite would join it to all that stands before the comma. */
export function demandSameJoinOrder(node: Node | undefined): void {
  if (!node || !('JoinExpr' in node)) return;
  const { jointype, isNatural, usingClause, larg } = node.JoinExpr;
  if (isNatural || usingClause || jointype === 'JOIN_RIGHT' || jointype === 'JOIN_FULL')
    throw invalid(
      'Write cross join for the comma before this join: SQLite and standard SQL group them differently.',
    );
  demandSameJoinOrder(larg);
}

/** Whether a right or full join is this one, or stands before it. */
export function hasRightJoin(join: JoinExpr | undefined): boolean {
  if (!join) return false;
  return /RIGHT|FULL/.test(join.jointype ?? '') || hasRightJoin(joinOf(join.larg));
}

function mergesColumns(join: JoinExpr | undefined): boolean {
  if (!join) return false;
  return Boolean(join.isNatural || join.usingClause) || mergesColumns(joinOf(join.larg));
}

/** SQLite makes a subquery of a join in brackets, and has its own rules for which columns that gives. */
export function demandPlainBrackets({ alias, rarg, isNatural, usingClause }: JoinExpr): void {
  if (alias)
    throw notOffered('An alias for a join', 'Write a subquery: (select … from …) as name.');
  const inner = joinOf(rarg);
  if (inner && (isNatural || usingClause || mergesColumns(inner)))
    throw notOffered(
      'using or natural with a join in brackets',
      'Join with on, or write a subquery.',
    );
}
