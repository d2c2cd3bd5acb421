import type { Node, ResTarget, SelectStmt, WithClause } from 'libpg-query';
import { invalid } from '../errors.ts';
import { identifier } from '../names.ts';
import { sortKeys, windowDefinition } from './calls.ts';
import { type Column, commonFamily, renamed, selectList, type Written } from './columns.ts';
import { columnsOf } from './expressions.ts';
import { from } from './from.ts';
import { notOffered } from './refusals.ts';
import type { CommonTable, Naming, Scope } from './scope.ts';
import { integerOf, items, nameParts } from './tree.ts';

const MAX_COLUMNS = 1600;
const SET_OPERATORS: Record<string, string> = {
  SETOP_UNION: 'union',
  SETOP_INTERSECT: 'intersect',
  SETOP_EXCEPT: 'except',
};
const GROUPING_SETS: Record<string, string> = {
  GROUPING_SET_EMPTY: '',
  GROUPING_SET_ROLLUP: 'rollup',
  GROUPING_SET_CUBE: 'cube',
  GROUPING_SET_SETS: 'grouping sets',
};

interface Selected extends Written {
  /** Its columns before an alias list renames them, which is how its own `order by` knows them. */
  readonly results: readonly Column[];
}

/** A query without its `with`, `order by` and `limit`, and how to write a key of its order. */
interface Body extends Selected {
  readonly key: (node: Node) => string;
}

export function select(node: SelectStmt, outer: Scope, naming: Naming = {}): Selected {
  const [prefix, scope] = node.withClause ? commonTables(node.withClause, outer) : ['', outer];
  const write = node.larg ? setOperation : node.valuesLists ? values : plainSelect;
  const { sql, columns, results, key } = write(node, scope, naming);
  const order = node.sortClause ? ` order by ${sortKeys(node.sortClause, key)}` : '';
  return { sql: `${prefix}${sql}${order}${limit(node, scope)}`, columns, results };
}

function commonTables({ ctes = [], recursive }: WithClause, outer: Scope): [string, Scope] {
  const { statement } = outer;
  // SQLite needs no keyword for it.
  const isRecursive = recursive || statement.isSqlite;
  const nodes = ctes.flatMap((node) => ('CommonTableExpr' in node ? node.CommonTableExpr : []));
  const tables = nodes.map(({ ctename: name = '' }, index): CommonTable => {
    if (nodes.slice(0, index).some((earlier) => statement.same(earlier.ctename, name)))
      throw invalid(`with defines ${name} twice.`);
    return { name, sql: identifier(statement.alias(name)), weight: 0 };
  });

  const definitions = nodes.map(({ ctequery, aliascolnames, ctematerialized }, index) => {
    const table = tables[index] as CommonTable;
    const scope = outer.inner({ commonTables: isRecursive ? tables : tables.slice(0, index) });
    const before = statement.weight;
    const onColumns = (columns: readonly Column[]) => Object.assign(table, { columns });
    const { sql, columns } = scope.subquery(ctequery, { names: aliascolnames, onColumns });
    Object.assign(table, { columns, weight: statement.weight - before });
    const hint = ctematerialized === 'CTEMaterializeAlways' ? 'materialized ' : '';
    return `${table.sql} as ${hint}(${sql})`;
  });
  return [
    `with ${isRecursive ? 'recursive ' : ''}${definitions.join(', ')} `,
    outer.inner({ commonTables: tables }),
  ];
}

function plainSelect(node: SelectStmt, outer: Scope, { names }: Naming): Body {
  const { isSqlite, grammar } = outer.statement;
  const source = from(node.fromClause ?? [], outer);
  const listScope = outer.inner(source);
  const results = (node.targetList ?? []).flatMap((target) =>
    'ResTarget' in target ? resultsOf(target.ResTarget, source.columns, listScope) : [],
  );
  if (results.length === 0 || results.length > MAX_COLUMNS)
    throw invalid(`Select from 1 to ${MAX_COLUMNS} columns.`);
  const list = selectList(renamed(results, names), grammar);

  const scope = isSqlite ? outer.inner({ ...source, results }) : listScope;
  const key = (item: Node) => position(item, results, scope) ?? scope.expression(item);
  // In `group by`, a column of the tables comes before a result of the same name.
  const groupKey = (item: Node): string => {
    const name = bareName(item);
    if (name !== undefined && scope.only(source.columns, name)) return scope.expression(item);
    if (isSqlite) return key(item);
    if ('RowExpr' in item) return `(${(item.RowExpr.args ?? []).map(groupKey)})`;
    if (!('GroupingSet' in item)) return key(item);
    const { kind = '', content = [] } = item.GroupingSet;
    return `${GROUPING_SETS[kind]} (${content.map(groupKey)})`;
  };
  const windows = node.windowClause?.flatMap((item) =>
    'WindowDef' in item
      ? `${identifier(item.WindowDef.name ?? '')} as ${windowDefinition(item.WindowDef, listScope)}`
      : [],
  );
  const clauses = [
    node.whereClause && `where ${scope.expression(node.whereClause)}`,
    node.groupClause &&
      `group by ${node.groupDistinct ? 'distinct ' : ''}${node.groupClause.map(groupKey)}`,
    node.havingClause && `having ${scope.expression(node.havingClause)}`,
    windows && `window ${windows}`,
  ];
  const head = `select ${distinct(node.distinctClause, key, isSqlite)}${list.sql}`;

  // `from` is written last, since a table whose whole row is used anywhere is written differently.
  const keys = new Map(sortNodes(node).map((item) => [item, key(item)]));
  const sql = [head, source.write(), ...clauses].filter(Boolean).join(' ');
  return { sql, columns: list.columns, results, key: (item) => keys.get(item) as string };
}

function sortNodes({ sortClause = [] }: SelectStmt): Node[] {
  return sortClause.flatMap((item) => ('SortBy' in item && item.SortBy.node) || []);
}

function distinct(on: Node[] | undefined, key: Body['key'], isSqlite: boolean): string {
  if (!on) return '';
  // A plain `distinct` is a list of one empty node.
  if (Object.keys(on[0] ?? {}).length === 0) return 'distinct ';
  if (isSqlite) throw notOffered('distinct on', 'Use row_number() in a subquery.');
  return `distinct on (${on.map(key)}) `;
}

function resultsOf(target: ResTarget, all: readonly Column[], scope: Scope): readonly Column[] {
  const { statement } = scope;
  const { val } = target;
  const name = () => statement.grammar.resultName(target, statement.text);
  if (val && 'ColumnRef' in val) {
    const { fields = [] } = val.ColumnRef;
    const isStar = nameParts(fields).at(-1) === undefined;
    const columns = isStar && fields.length === 1 ? all : columnsOf(val.ColumnRef, scope);
    statement.use(...columns);
    return target.name && !isStar ? columns.map((one) => ({ ...one, name: name() })) : columns;
  }
  const before = statement.weight;
  const sql = scope.expression(val);
  return [{ name: name(), sql, weight: statement.weight - before }];
}

function bareName(node: Node | undefined): string | undefined {
  const parts = node && 'ColumnRef' in node ? nameParts(node.ColumnRef.fields) : [];
  return parts.length === 1 ? parts[0] : undefined;
}

/** A key that means a result, by name or by number, is written as that number. */
function position(node: Node, results: readonly Column[], scope: Scope): string | undefined {
  if (scope.statement.isSqlite && 'CollateClause' in node && node.CollateClause.arg) {
    const place = position(node.CollateClause.arg, results, scope);
    const arg = { A_Const: { ival: { ival: Number(place) } } };
    return place && scope.expression({ CollateClause: { ...node.CollateClause, arg } });
  }
  const name = bareName(node);
  const result = name === undefined ? undefined : scope.only(results, name);
  const place = result ? results.indexOf(result) + 1 : integerOf(node);
  if (place !== undefined && (place < 1 || place > results.length))
    throw invalid(`There is no column ${place} in the select list.`);
  return place?.toString();
}

/** The rows of a union or of `values` can be ordered by their columns alone. */
function resultKey(columns: readonly Column[], scope: Scope): Body['key'] {
  return (node) => {
    const place = position(node, columns, scope);
    if (place) return place;
    throw invalid(
      `Order these rows by a column's number or bare name: ${columns.map(({ name }) => name).join(', ')}. For more, put them in a subquery.`,
    );
  };
}

function values({ valuesLists = [] }: SelectStmt, scope: Scope, { names }: Naming): Body {
  const { statement } = scope;
  const before = statement.weight;
  const rows = valuesLists.map((row) => `(${scope.expressions(items(row))})`);
  const weight = Math.ceil((statement.weight - before) / rows.length);
  const alias = identifier(statement.alias('values'));
  const results = items(valuesLists[0]).map((_, index) => {
    const name = `column${index + 1}`;
    return { name, sql: `${alias}.${name}`, weight };
  });
  const { sql, columns } = selectList(renamed(results, names), statement.grammar);
  return {
    sql: `select ${sql} from (values ${rows}) as ${alias}`,
    columns,
    results,
    key: resultKey(results, scope),
  };
}

function setOperation(node: SelectStmt, scope: Scope, { names, onColumns }: Naming): Body {
  const { larg = {}, rarg = {}, op = '', all } = node;
  const { isSqlite } = scope.statement;
  if (isSqlite && all && op !== 'SETOP_UNION') throw notOffered(`${SET_OPERATORS[op]} all`);
  const left = select(larg, scope, { names, onColumns });
  onColumns?.(left.columns);
  const right = select(rarg, scope);

  // SQLite allows no brackets here, and reads from left to right.
  const part = (sql: string, tree: SelectStmt) => {
    if (!isSqlite) return `(${sql})`;
    const { withClause, sortClause, limitCount, limitOffset } = tree;
    const isBare = !(withClause ?? sortClause ?? limitCount ?? limitOffset);
    return isBare && (tree === larg || !tree.larg) ? sql : `select * from (${sql})`;
  };
  const results = left.columns.map((column, index) => ({
    ...column,
    name: left.results[index]?.name ?? column.name,
  }));
  const columns = left.columns.map((column, index) => ({
    ...column,
    weight: Math.max(column.weight, right.columns[index]?.weight ?? 0),
    family: commonFamily(column, right.columns[index]),
  }));
  return {
    sql: `${part(left.sql, larg)} ${SET_OPERATORS[op]}${all ? ' all' : ''} ${part(right.sql, rarg)}`,
    columns,
    results,
    key: resultKey(results, scope),
  };
}

function limit({ limitCount, limitOffset, limitOption }: SelectStmt, scope: Scope): string {
  if (!limitCount && !limitOffset) return '';
  const isAll = !limitCount || ('A_Const' in limitCount && limitCount.A_Const.isnull);
  const count = isAll ? scope.statement.grammar.noLimit : scope.expression(limitCount);
  const offset = limitOffset ? ` offset ${scope.expression(limitOffset)}` : '';
  if (limitOption !== 'LIMIT_OPTION_WITH_TIES') return ` limit ${count}${offset}`;
  if (scope.statement.isSqlite) throw notOffered('with ties', 'Use rank() in a subquery.');
  return `${offset} fetch first (${count}) rows with ties`;
}
