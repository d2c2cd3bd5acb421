import { createHash } from 'node:crypto';
import type { A_Const, A_Expr, FuncCall, JsonValueExpr, Node, ResTarget } from 'libpg-query';
import { identifier } from '../names.ts';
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
const NAME = /^("|[a-z_\u0080-\uffff][\w$\u0080-\uffff]*$)/i;
/** A star can repeat a name in the answer many times. */
const RESULT_NAME = /^.{0,100}/su;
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
  BooleanTest(node, scope) {
    const { arg, booltesttype: test = '' } = node;
    if (test.endsWith('UNKNOWN')) throw notOffered('is unknown', 'Write is null.');
    demandSameBinding({ BooleanTest: node }, scope.statement.text, arg);
    return truthTest(arg, test.endsWith('TRUE'), test.includes('NOT'), scope);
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
    // To SQLite, `text 'a'` is a column and its alias.
    if (arg && 'A_Const' in arg && (arg.A_Const.location ?? 0) > (typeName?.location ?? 0))
      throw notOffered('A name before a text', 'Put an alias in double quotes.');
    return `cast(${scope.expression(arg)} as ${type})`;
  },
};

/** SQLite ignores the case of ASCII letters alone. A long name's key is one that the parser keeps whole. */
function key(name: string): string {
  const lower = name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  if (Buffer.byteLength(lower) <= NAME_BYTES) return lower;
  const digest = `~${createHash('sha256').update(lower).digest('hex').slice(0, 12)}`;
  const { read } = new TextEncoder().encodeInto(lower, new Uint8Array(NAME_BYTES - digest.length));
  return lower.slice(0, read) + digest;
}

/** Quotes the functions whose names are keywords, and puts its key in the place of a long name. */
function prepare(text: Text): string {
  let sql = '';
  let done = 0;
  for (const [index, { text: typed, word, start, end }] of text.tokens.entries()) {
    const isCall = KEYWORDS.has(word) && text.tokens[index + 1]?.word === '(';
    if (!isCall && (end - start <= NAME_BYTES || !NAME.test(typed))) continue;
    const name = typed.replace(/^"|"$/g, '').replaceAll('""', '"');
    sql += text.slice(done, start) + identifier(key(name));
    done = end;
  }
  return sql + text.slice(done);
}

/** As SQLite names it: by its alias as that was typed, or else by its text. */
function resultName({ name, location = 0 }: ResTarget, text: Text): string {
  const { tokens } = text;
  const first = text.indexAt(location);
  const depth = tokens[first]?.depth ?? 0;
  const goesOn = (index: number) => {
    const token = tokens[index];
    if (token?.depth !== depth) return token && token.depth > depth;
    return (
      !AFTER_A_RESULT.has(token.word) || /^(distinct|as|\.)$/.test(tokens[index - 1]?.word ?? '')
    );
  };
  let next = first + 1;
  while (goesOn(next)) next++;
  const last = tokens[next - 1];
  if (name === undefined) return RESULT_NAME.exec(text.slice(location, last?.end))?.[0] ?? '';
  return last && key(last.text) === name ? last.text : name;
}

function constant(node: A_Const, scope: Scope): string {
  if (node.isnull) return 'null';
  if (node.boolval) return node.boolval.boolval ? '(not 0)' : '(not 1)';
  const { sval, bsval } = node;
  scope.statement.weigh((sval?.sval ?? bsval?.bsval ?? '').length >> 3);
  if (sval) return `'${(sval.sval ?? '').replaceAll("'", "''")}'`;
  const [, hex] = /^x((?:[\da-f]{2})*)$/i.exec(bsval?.bsval ?? '') ?? [];
  return hex === undefined ? number(node, scope) : `x'${hex}'`;
}

/** To SQLite, `true` is a column where there is one of that name, even a hidden one. */
function truthTest(
  arg: Node | undefined,
  truth: boolean,
  isNegated: boolean,
  scope: Scope,
): string {
  return `iif(${truth ? '' : 'not '}${scope.expression(arg)}, ${isNegated ? '0, 1' : '1, 0'})`;
}

function sqliteOperation(node: A_Expr, scope: Scope): string {
  const { kind = '', lexpr, rexpr } = node;
  const unknown = UNKNOWN_TO_SQLITE[kind];
  if (unknown) throw notOffered(unknown);
  const demand = (right: A_Expr['rexpr']) =>
    demandSameBinding({ A_Expr: node }, scope.statement.text, lexpr, right);
  if (kind !== 'AEXPR_LIKE') {
    demand(kind.endsWith('BETWEEN') ? items(rexpr)[1] : rexpr);
    const truth = kind.endsWith('DISTINCT') && rexpr && 'A_Const' in rexpr && rexpr.A_Const.boolval;
    if (truth) return truthTest(lexpr, truth.boolval ?? false, kind === 'AEXPR_DISTINCT', scope);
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
