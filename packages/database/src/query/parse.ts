import type { SelectStmt } from 'libpg-query';
import { invalid } from '../errors.ts';
import { type Grammar, words } from './grammar.ts';
import { notOffered, syntaxAdvice } from './refusals.ts';
import { type Parser, Text } from './text.ts';

const MAX_LENGTH = 20_000;
/** In levels of the tree, of which an operator takes two. */
const MAX_DEPTH = 300;

/**
 * Every kind of node and every field that the writers read or may safely ignore. A clause that is
 * not here, such as one that a later parser adds, is refused and never just dropped.
 */
const KNOWN = words(`
  SelectStmt distinctClause targetList fromClause whereClause groupClause groupDistinct havingClause
  windowClause valuesLists sortClause limitOffset limitCount limitOption withClause op all larg rarg
  ctes recursive CommonTableExpr ctename aliascolnames ctematerialized ctequery ResTarget name val
  RangeVar schemaname relname inh relpersistence alias aliasname colnames
  RangeSubselect lateral subquery RangeFunction ordinality functions coldeflist
  ColumnDef colname is_local JoinExpr jointype isNatural usingClause quals
  GroupingSet kind content GroupingFunc SortBy node sortby_dir sortby_nulls
  WindowDef refname partitionClause orderClause frameOptions startOffset endOffset
  ColumnRef fields A_Star A_Const ival fval sval boolval bsval isnull String Integer List items
  A_Expr lexpr rexpr BoolExpr boolop args arg NullTest nulltesttype BooleanTest booltesttype
  CaseExpr CaseWhen expr result defresult CoalesceExpr MinMaxExpr RowExpr row_format
  SubLink subLinkType testexpr operName subselect CollateClause collname SQLValueFunction typmod
  FuncCall funcname funcformat agg_order agg_filter agg_within_group agg_star agg_distinct over
  NamedArgExpr argnumber TypeCast typeName names typmods typemod arrayBounds
  A_ArrayExpr elements A_Indirection indirection A_Indices is_slice lidx uidx
  JsonParseExpr JsonArrayConstructor JsonValueExpr exprs raw_expr absent_on_null
  format format_type encoding
  location list_start list_end rexpr_list_start rexpr_list_end
`);

let loading: Promise<Parser> | undefined;

/** The tree of one `select`, in which everything is of a known kind. */
export async function parse(
  sql: string,
  grammar: Grammar,
): Promise<{ tree: SelectStmt; text: Text; tableNames: string[] }> {
  if (sql.length > MAX_LENGTH) throw invalid(`A query may have ${MAX_LENGTH} characters at most.`);
  // The parser would take it for the end of the text.
  if (sql.includes('\0')) throw invalid('A query cannot hold a NUL character.');
  loading ??= import('libpg-query');
  const parser = await loading;
  await parser.loadModule();

  let text = new Text(sql, parser);
  let statements: ReturnType<Parser['parseSync']>['stmts'];
  try {
    const prepared = sql && (grammar.prepare?.(text) ?? sql);
    if (prepared !== sql) text = new Text(prepared, parser);
    statements = sql.trim() ? parser.parseSync(text.sql).stmts : [];
  } catch (error) {
    const position = parser.hasSqlDetails(error) ? error.sqlDetails?.cursorPosition : undefined;
    throw invalid(syntaxAdvice((error as Error).message, text.sql, position));
  }

  const [first, ...others] = (statements ?? []).map(({ stmt }) => stmt);
  if (!first || others.length > 0 || !('SelectStmt' in first))
    throw invalid('Give exactly one select statement. Nothing else can be run.');

  const [named, defined] = [new Set<string>(), new Set<string>()];
  walk(first, 0, (key, { schemaname, relname, ctename }) => {
    if (!KNOWN.has(key)) throw notOffered(key);
    if (key === 'RangeVar') named.add(schemaname ? `${schemaname}.${relname}` : `${relname}`);
    if (key === 'CommonTableExpr') defined.add(`${ctename}`);
  });
  const tableNames = [...named].filter((name) => !defined.has(name));
  return { tree: first.SelectStmt, text, tableNames };
}

type Visit = (key: string, value: Record<string, unknown>) => void;

function walk(tree: object, depth: number, visit: Visit): void {
  if (depth > MAX_DEPTH) throw invalid('The query is nested too deeply.');
  for (const [key, value] of Object.entries(tree)) {
    if (!Array.isArray(tree)) visit(key, value ?? {});
    if (typeof value === 'object' && value !== null) walk(value, depth + 1, visit);
  }
}
