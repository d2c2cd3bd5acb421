import type { JoinExpr, Node, RangeSubselect, RangeVar } from 'libpg-query';
import { invalid } from '../errors.ts';
import { identifier } from '../names.ts';
import { commonFamily, renamed, selectList, type Written } from './columns.ts';
import { operator } from './expressions.ts';
import { bracketed, type Item, qualified, single, wholeRow } from './from-item.ts';
import { notOffered } from './refusals.ts';
import type { Namespace, Scope, Source } from './scope.ts';
import { demandPlainBrackets, demandSameJoinOrder, hasRightJoin } from './sqlite-binding.ts';
import { tooComplex } from './statement.ts';
import { tableFunction } from './table-function.ts';
import { joinOf, nameParts } from './tree.ts';

const JOINS: Record<string, string> = {
  JOIN_INNER: 'join',
  JOIN_LEFT: 'left join',
  JOIN_RIGHT: 'right join',
  JOIN_FULL: 'full join',
};

const MAX_COLUMNS_IN_FROM = 10_000;
const NOTHING: Namespace = { sources: [], columns: [] };

function both(one: Namespace, other: Namespace): Namespace {
  if (one.columns.length + other.columns.length > MAX_COLUMNS_IN_FROM) throw tooComplex();
  return {
    sources: [...one.sources, ...other.sources],
    columns: [...one.columns, ...other.columns],
  };
}

export function from(nodes: readonly Node[], scope: Scope): Item {
  let all = NOTHING;
  const parts = nodes.map((node, index) => {
    if (index > 0 && scope.statement.isSqlite) demandSameJoinOrder(node);
    const part = item(node, all, scope);
    all = both(all, part);
    return part;
  });
  const write = () => (parts.length > 0 ? `from ${parts.map((part) => part.write())}` : '');
  return { ...all, write };
}

/** `before` is what stands to its left, which only a function or a lateral subquery can see. */
function item(node: Node | undefined, before: Namespace, scope: Scope): Item {
  if (node && 'RangeVar' in node) return named(node.RangeVar, scope);
  if (node && 'JoinExpr' in node) return join(node.JoinExpr, before, scope);
  if (node && 'RangeSubselect' in node) return derived(node.RangeSubselect, before, scope);
  if (node && 'RangeFunction' in node)
    return tableFunction(node.RangeFunction, scope.inner(before));
  throw notOffered('That kind of table');
}

function derived(node: RangeSubselect, before: Namespace, scope: Scope): Item {
  const { lateral, alias } = node;
  if (lateral && scope.statement.isSqlite) throw notOffered('lateral');
  const inner = lateral ? scope.inner(before) : scope;
  const query = inner.subquery(node.subquery, { names: alias?.colnames });
  return bracketed(query, alias?.aliasname, scope, lateral ? 'lateral ' : '');
}

function named(node: RangeVar, scope: Scope): Item {
  const { schemaname, relname = '', alias: given } = node;
  const { statement } = scope;
  const { sql, columns, schema, hint, fence } =
    (schemaname === undefined && commonTable(relname, scope)) || table(node, scope);
  const name = given?.aliasname ?? relname;
  const visible = () => {
    const inner = identifier(statement.alias(relname));
    const list = selectList(renamed(qualified(inner, columns), given?.colnames), statement.grammar);
    return { ...list, sql: `select ${list.sql} from ${sql} as ${inner}${hint}${fence}` };
  };
  if (given?.colnames) return bracketed(visible(), name, scope);

  // A table is read directly where it can be, so that grouping by its key covers its other columns.
  const alias = identifier(statement.alias(name));
  let isWrapped = fence !== '';
  const row = () => {
    isWrapped = true;
    return wholeRow(alias);
  };
  const write = () => {
    if (!isWrapped) return `${sql} as ${alias}${hint}`;
    const list = qualified(alias, columns).map((column) => column.sql);
    return `(select ${list} from ${sql} as ${alias}${hint}${fence}) as ${alias}`;
  };
  return single(
    { name, schema: given ? undefined : schema, columns: qualified(alias, columns), row },
    write,
  );
}

interface Stored extends Written {
  readonly schema?: string;
  readonly hint: string;
  readonly fence: string;
}

function commonTable(name: string, scope: Scope): Stored | undefined {
  const found = scope.commonTable(name);
  if (!found) return undefined;
  if (!found.columns)
    throw invalid(
      `${name} is used before with has defined it. It can read itself only after a union.`,
    );
  scope.statement.weigh(found.weight);
  return { sql: found.sql, columns: found.columns, hint: '', fence: '' };
}

function table({ schemaname, relname = '', inh }: RangeVar, { statement }: Scope): Stored {
  if (!inh) throw notOffered('only');
  const found = statement.table(schemaname, relname);
  const { id, schema, bareName, columns, kind } = found;
  const hint = statement.readable.hint?.(found);
  statement.weigh(columns.length);
  const sql = `${identifier(schema)}.${identifier(bareName)}`;
  // A foreign table may be another database's view.
  const isFenced = kind === 'view' || kind === 'foreign table';
  return {
    sql: kind === 'view' && !statement.isSqlite ? withoutStatistics(sql, columns) : sql,
    columns: columns.map(({ name, kind, type }) => ({
      name,
      sql: identifier(name),
      family:
        kind === 'integer'
          ? kind
          : type.replace(/\(.*\)/, '').replace(/^(varchar|character varying)$/, 'text'),
      weight: 1,
      origin: `${id} ${name}`,
    })),
    schema,
    hint: hint ? ` ${hint}` : '',
    // Without it, a condition could run, and fail, on rows that the view filters out.
    fence: isFenced ? ` limit ${statement.grammar.noLimit} offset 0` : '',
  };
}

/**
 * To estimate a condition, PostgreSQL tries it on sample values of the table under a view, those of
 * filtered rows too. It looks through `offset 0` for them, but not through a union.
 */
function withoutStatistics(view: string, columns: readonly { name: string }[]): string {
  const all = `select ${columns.map(({ name }) => identifier(name))} from ${view}`;
  return `(${all} union all ${all} where false)`;
}

/**
 * With a right or full join anywhere in its list of tables, SQLite `coalesces`: `using` compares with
 * the coalesce of all the columns that were merged before, which has no affinity and no collation.
 */
function join(
  node: JoinExpr,
  before: Namespace,
  scope: Scope,
  coalesces = scope.statement.isSqlite && hasRightJoin(node),
): Item {
  const { statement } = scope;
  const { jointype = '', isNatural, usingClause, quals, alias } = node;
  if (statement.isSqlite) demandPlainBrackets(node);
  const earlier = joinOf(node.larg);
  const left = earlier ? join(earlier, before, scope, coalesces) : item(node.larg, before, scope);
  const right = item(node.rarg, both(before, left), scope);
  const joined = both(left, right);

  // The database would match hidden columns too, so `natural` and `using` are written out.
  const shared = isNatural
    ? left.columns.map(({ name }) => name).filter((name) => scope.only(right.columns, name))
    : nameParts(usingClause);
  const pairs = shared.map((name = '') => {
    const [one, other] = [left, right].map(({ columns }) => scope.only(columns, name));
    if (!one || !other) throw invalid(`using needs a column ${name} on both sides of the join.`);
    const all = coalesces
      ? left.sources.flatMap(({ columns }) => scope.only(columns, name) ?? [])
      : [one];
    statement.use(...all, other);
    const compared = all.length > 1 ? `coalesce(${all.map(({ sql }) => sql)})` : one.sql;
    return { one, other, test: `${compared} ${operator('=', scope)} ${other.sql}` };
  });
  const merged = pairs.map(({ one, other }) => {
    const [kept, spare] = jointype === 'JOIN_RIGHT' ? [other, one] : [one, other];
    const family = commonFamily(one, other);
    // PostgreSQL gives it the wider type, as coalesce does. That decides, say, how it divides.
    if (jointype !== 'JOIN_FULL' && (statement.isSqlite || family)) return kept;
    const sql = `coalesce(${kept.sql}, ${spare.sql})`;
    return { ...kept, sql, weight: one.weight + other.weight, family };
  });
  const paired = new Set(pairs.flatMap(({ one, other }) => [one, other]));
  // PostgreSQL puts the shared columns first, and SQLite leaves them in the left table's places.
  const columns = statement.isSqlite
    ? joined.columns.flatMap(
        (column) =>
          merged[pairs.findIndex(({ one }) => one === column)] ??
          (paired.has(column) ? [] : column),
      )
    : [...merged, ...joined.columns.filter((column) => !paired.has(column))];

  const tests = pairs.map(({ test }) => test);
  // To SQLite, a comma is a join like any other.
  const seen = statement.isSqlite ? both(before, joined) : joined;
  const on = quals ? scope.inner(seen).expression(quals) : tests.join(' and ') || 'null is null';
  const isNested = joinOf(node.rarg);
  const write = () =>
    `${left.write()} ${JOINS[jointype]} ${isNested ? `(${right.write()})` : right.write()} on ${on}`;
  const isMerged = ({ columns }: Source) => shared.some((name = '') => scope.only(columns, name));
  const marked = left.sources.map((source) =>
    coalesces && isMerged(source) ? { ...source, hasMergedStar: true } : source,
  );
  if (!alias) return { sources: [...marked, ...right.sources], columns, write };
  return single({ name: alias.aliasname, columns: renamed(columns, alias.colnames) }, write);
}
