import type { RangeFunction } from 'libpg-query';
import { invalid } from '../errors.ts';
import { identifier } from '../names.ts';
import { renamed, selectList } from './columns.ts';
import { bracketed, type Item, single } from './from-item.ts';
import { typeName } from './postgres-types.ts';
import { notListed, notOffered } from './refusals.ts';
import type { Scope } from './scope.ts';
import { builtInName, items } from './tree.ts';

/** A function in `from`. Its columns are those of the list, whatever else the database has. */
export function tableFunction(node: RangeFunction, scope: Scope): Item {
  const { statement } = scope;
  const { tableFunctions } = statement.grammar;
  const [first] = items(node.functions?.[0]);
  if (!first || !('FuncCall' in first))
    throw notOffered('That kind of table', 'Put a name that is a keyword in double quotes.');
  const { funcname, args = [], funcformat, location, ...clauses } = first.FuncCall;
  const name = builtInName(funcname);
  const columns = tableFunctions.get(name);
  if (!columns || Object.keys(clauses).length > 0)
    throw notListed('function', `${name}, in from,`, tableFunctions.keys());

  statement.uses.functions.add(name);
  const before = statement.weight;
  const written = args.map((arg) => scope.expression(arg));
  const call = { name, args: written, columns, weight: statement.weight - before + 1 };
  return (statement.isSqlite ? inSqlite : inPostgres)(call, node, scope);
}

interface Call {
  readonly name: string;
  readonly args: readonly string[];
  readonly columns: readonly string[];
  readonly weight: number;
}

function inSqlite({ name, args, columns, weight }: Call, node: RangeFunction, scope: Scope): Item {
  if (node.ordinality || node.coldeflist) throw notOffered('with ordinality or a list of types');
  const { aliasname = name, colnames } = node.alias ?? {};
  const alias = identifier(scope.statement.alias(aliasname));
  const own = columns.map((name) => ({ name, sql: `${alias}.${identifier(name)}`, weight }));
  const source = { name: aliasname, columns: renamed(own, colnames) };
  return single(source, () => `${name}(${args}) as ${alias}`);
}

function inPostgres(call: Call, node: RangeFunction, scope: Scope): Item {
  const { name, args, weight } = call;
  const { aliasname = name, colnames } = node.alias ?? {};
  const typed = (node.coldeflist ?? []).flatMap((one) => ('ColumnDef' in one ? one.ColumnDef : []));
  if (typed.length > 0 ? call.columns.length > 0 || node.ordinality : call.columns.length === 0)
    throw invalid('A list of types, as in t(a int), goes with json_to_record and its like alone.');

  const own = name === 'unnest' && args.length > 1 ? args.map(() => name) : call.columns;
  const names = [
    ...own.map((column) => column || aliasname),
    ...typed.map(({ colname = '' }) => colname),
    ...(node.ordinality ? ['ordinality'] : []),
  ];
  const alias = identifier(scope.statement.alias(name));
  const places = names.map((name, index) => (typed[index] ? identifier(name) : `c${index}`));
  const results = names.map((name, index) => ({ name, sql: `${alias}.${places[index]}`, weight }));
  const definitions = places.map((place, index) => {
    const type = typed[index]?.typeName;
    return type ? `${place} ${typeName(type, scope)}` : place;
  });
  const list = selectList(renamed(results, colnames), scope.statement.grammar);
  const sql = `select ${list.sql} from ${rowsOf(call, node)} as ${alias}(${definitions})`;
  const item = bracketed({ ...list, sql }, aliasname, scope, 'lateral ');

  // The name of a function that gives one value stands for that value.
  const [value, other] = item.columns;
  if (!value || other || typed.length > 0) return item;
  return single({ name: aliasname, columns: [value], row: () => value.sql }, item.write);
}

function rowsOf({ name, args }: Call, { ordinality }: RangeFunction): string {
  if (name !== 'unnest')
    return `${identifier(name)}(${args})${ordinality ? ' with ordinality' : ''}`;
  // In `from`, an array of rows would be spread over columns that are not known here.
  const elements = `select ${args.map((array) => `unnest(${array})`)}`;
  return `(select *${ordinality ? ', pg_catalog.row_number() over ()' : ''} from (${elements}) as u)`;
}
