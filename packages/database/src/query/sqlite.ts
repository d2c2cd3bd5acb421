import type { A_Const, A_Expr, FuncCall, JsonValueExpr, ResTarget } from 'libpg-query';
import { call, clock } from './calls.ts';
import { commonWriters, number, operation, subLink } from './expressions.ts';
import { type Grammar, words } from './grammar.ts';
import { notListed, notOffered } from './refusals.ts';
import type { Scope, Writers } from './scope.ts';
import { demandSameBinding } from './sqlite-binding.ts';
import {
  COLLATIONS,
  FUNCTIONS,
  OPERATORS,
  SYNONYMS,
  TABLE_FUNCTIONS,
  TYPES,
} from './sqlite-lists.ts';
import type { Text } from './text.ts';
import { builtInName, items } from './tree.ts';

/** The parser cuts a name to this many bytes. */
const NAME_BYTES = 63;
const AFTER_A_RESULT = words(`
  , ; from where group having window order limit offset fetch union intersect except`);
/** SQLite's functions whose names are keywords to the parser. */
const KEYWORDS = words('time char json_object');
const UNKNOWN_TO_SQLITE: Record<string, string> = {
  AEXPR_ILIKE: 'ilike (like ignores case)',
  AEXPR_SIMILAR: 'similar to',
  AEXPR_OP_ANY: 'any',
  AEXPR_OP_ALL: 'all',
  AEXPR_BETWEEN_SYM: 'symmetric',
  AEXPR_NOT_BETWEEN_SYM: 'symmetric',
};

const common = commonWriters();

export const SQLITE: Grammar = {
  name: 'SQLite',
  functions: FUNCTIONS,
  tableFunctions: TABLE_FUNCTIONS,
  operators: OPERATORS,
  collations: COLLATIONS,
  noLimit: '-1',
  key,
  resultName,
  prepare,
};

export const SQLITE_WRITERS: Writers = {
  ...common,
  A_Const: constant,
  A_Expr: sqliteOperation,
  FuncCall: functionCall,
  SQLValueFunction: (node) => clock(node, /^current_(date|time|timestamp)$/),
  RowExpr: ({ args }, scope) => `(${scope.expressions(args)})`,
  JsonValueExpr: jsonValue,
  JsonParseExpr: ({ expr = {} }, scope) => `json(${jsonValue(expr, scope)})`,
  JsonArrayConstructor: ({ exprs }, scope) => `json_array(${scope.expressions(exprs)})`,
  NullTest(node, scope) {
    demandSameBinding({ NullTest: node }, scope.statement.text, node.arg);
    return common.NullTest(node, scope);
  },
  // To SQLite, `true` is a column where there is one of that name, even a hidden one.
  BooleanTest(node, scope) {
    const { arg, booltesttype: test = '' } = node;
    if (test.endsWith('UNKNOWN')) throw notOffered('is unknown', 'Write is null.');
    demandSameBinding({ BooleanTest: node }, scope.statement.text, arg);
    const condition = `${test.endsWith('FALSE') ? 'not ' : ''}${scope.expression(arg)}`;
    return `iif(${condition}, ${test.includes('NOT') ? '0, 1' : '1, 0'})`;
  },
  SubLink(node, scope) {
    if (node.operName || node.subLinkType === 'ARRAY_SUBLINK')
      throw notOffered('any, all or array before a subquery', 'Use in, exists, min or max.');
    demandSameBinding({ SubLink: node }, scope.statement.text, node.testexpr);
    return subLink(node, scope);
  },
  TypeCast({ arg, typeName }, scope) {
    const name = builtInName(typeName?.names);
    // SQLite would take '2024-05-01' as a date for the number 2024.
    if (/date|time|interval/.test(name))
      throw notOffered(`The type ${name}`, "Use date(x), datetime(x, '-1 day') or strftime.");
    const type = typeName?.arrayBounds ? undefined : TYPES.get(name);
    if (!type) throw notListed('type', name, new Set(TYPES.values()));
    return `cast(${scope.expression(arg)} as ${type})`;
  },
};

/** SQLite ignores the case of ASCII letters alone. */
function key(name: string): string {
  const lower = name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  if (Buffer.byteLength(lower) <= NAME_BYTES) return lower;
  return lower.slice(0, new TextEncoder().encodeInto(lower, new Uint8Array(NAME_BYTES)).read);
}

function prepare(text: Text): string {
  if (!/\b(time|char|json_object)\s*\(/i.test(text.sql)) return text.sql;
  let sql = '';
  let done = 0;
  for (const [index, { word, start, end }] of text.tokens.entries()) {
    if (!KEYWORDS.has(word) || text.tokens[index + 1]?.word !== '(') continue;
    sql += `${text.slice(done, start)}"${word}"`;
    done = end;
  }
  return sql + text.slice(done);
}

/** As SQLite names it: by its alias as that was typed, or else by its text. */
function resultName({ name, location = 0 }: ResTarget, text: Text): string {
  const rest = text.tokens.filter(({ start }) => start >= location);
  const depth = rest[0]?.depth ?? 0;
  const count = rest.findIndex(
    (token, index) =>
      token.depth < depth ||
      (token.depth === depth &&
        AFTER_A_RESULT.has(token.word) &&
        !/^(distinct|as|\.)$/.test(rest[index - 1]?.word ?? '')),
  );
  const last = rest.at(count === -1 ? -1 : count - 1);
  if (name === undefined) return text.slice(location, last?.end);
  return last && key(last.text) === name ? last.text : name;
}

function constant(node: A_Const, { statement }: Scope): string {
  if (node.isnull) return 'null';
  if (node.boolval) return node.boolval.boolval ? '(not 0)' : '(not 1)';
  const { sval, bsval } = node;
  statement.weigh((sval?.sval ?? bsval?.bsval ?? '').length >> 3);
  if (sval) return `'${(sval.sval ?? '').replaceAll("'", "''")}'`;
  const [, hex] = /^x((?:[\da-f]{2})*)$/i.exec(bsval?.bsval ?? '') ?? [];
  return hex === undefined ? number(node) : `x'${hex}'`;
}

function sqliteOperation(node: A_Expr, scope: Scope): string {
  const { kind = '', lexpr, rexpr } = node;
  const unknown = UNKNOWN_TO_SQLITE[kind];
  if (unknown) throw notOffered(unknown);
  const demand = (right: A_Expr['rexpr']) =>
    demandSameBinding({ A_Expr: node }, scope.statement.text, lexpr, right);
  if (kind !== 'AEXPR_LIKE') {
    demand(kind.endsWith('BETWEEN') ? items(rexpr)[1] : rexpr);
    return operation(node, scope);
  }

  const escaped = rexpr && 'FuncCall' in rexpr ? rexpr.FuncCall : undefined;
  const hasEscape = builtInName(escaped?.funcname) === 'like_escape';
  const operands = hasEscape ? (escaped?.args ?? []) : [rexpr];
  operands.forEach(demand);
  const pattern = operands.map((operand) => scope.expression(operand)).join(' escape ');
  const not = builtInName(node.name) === '~~' ? '' : 'not ';
  return `(${scope.expression(lexpr)} ${not}like ${pattern})`;
}

function functionCall(node: FuncCall, scope: Scope): string {
  if (node.agg_within_group) throw notOffered('within group');
  const name = key(builtInName(node.funcname));
  return call(SYNONYMS.get(name) ?? name, node, scope);
}

function jsonValue({ raw_expr }: JsonValueExpr, scope: Scope): string {
  return scope.expression(raw_expr);
}
