import { invalid } from '../errors.ts';
import { identifier, offer } from '../names.ts';
import type { Grammar } from './grammar.ts';

/** What the parser's names for things are in SQL. */
const CONSTRUCTS: Record<string, string> = {
  intoClause: 'select into',
  lockingClause: 'Locking rows',
  InsertStmt: 'insert',
  UpdateStmt: 'update',
  DeleteStmt: 'delete',
  MergeStmt: 'merge',
  ParamRef: 'A parameter',
  RangeTableSample: 'tablesample',
  search_clause: 'The search clause',
  cycle_clause: 'The cycle clause',
  catalogname: "A database's name before a table",
  is_rowsfrom: 'rows from',
  func_variadic: 'variadic',
  useOp: 'order by … using',
  join_using_alias: 'An alias after using',
  A_ArrayExpr: 'An array',
  A_Indirection: 'A subscript or field',
  MinMaxExpr: 'greatest or least (write max or min)',
  GroupingSet: 'rollup, cube or grouping sets',
  GroupingFunc: 'grouping()',
  NamedArgExpr: 'A named argument',
};

/** Habits from other dialects that the parser does not read, each with its standard form. */
const HABITS: readonly (readonly [RegExp, string])[] = [
  [/`|(^|[\s,.(])\[[^\]\d]/, 'Quote a name as "Name", not in square brackets or backticks.'],
  [/\bglob\s*[^\s(]/i, "For x glob 'a*', write x like 'a%', or in SQLite glob('a*', x)."],
  [/\blimit\s+\d+\s*,/i, 'For limit 20, 10, write limit 10 offset 20.'],
  [/\bselect\s+top\b/i, 'For top 10, end the query with limit 10.'],
  [
    /\bis\s+(not\s+)?(?!not\b|null|true|false|distinct)\S/i,
    'For a is b, write a is not distinct from b.',
  ],
  [/\bas\s+'/i, 'Put an alias in double quotes.'],
  [
    /(?<!(cross|natural)\s)\bjoin\s+[\w"]+(\s+as)?(\s+\w+)?\s+(where|join)\b/i,
    'Give each join its own on, or write cross join.',
  ],
  [/\b(regexp|match)\s+'/i, 'regexp and match are not offered: write like.'],
];
const USUAL_CAUSES =
  'Write as before an alias, and put a name that is a keyword in double quotes, as in "order".';

/** `what` is the parser's name for a construct, or words for it. */
export function notOffered(what: string, advice = ''): Error {
  return invalid(`${CONSTRUCTS[what] ?? what} is not offered. ${advice}`.trim());
}

export function notListed(kind: string, name: string, list: Iterable<string>): Error {
  return notOffered(`The ${kind} ${name}`, `These are: ${offer([...list], name)}.`);
}

export function syntaxAdvice(message: string, sql: string, position = 0): string {
  const place = [...sql].slice(Math.max(0, position - 30), position + 20).join('');
  const advice = HABITS.flatMap(([habit, form]) => (habit.test(sql) ? form : []));
  return `${message.slice(0, 200)}, in: ${place}\n${advice.join(' ') || USUAL_CAUSES}`;
}

/** Names as they must be typed, each given by its parts. Of many, those most like `typed`. */
export function spellings(names: readonly string[][], typed: string, grammar: Grammar): string {
  const plain = grammar.name === 'SQLite' ? /^[a-z_]\w*$/i : /^[a-z_][a-z\d_]*$/;
  const spell = (part: string) => (plain.test(part) ? part : identifier(part));
  const spelt = [...new Set(names.map((parts) => parts.map(spell).join('.')))];
  const areQuoted = spelt.filter((name) => name.startsWith('"')).length > spelt.length / 2;
  return offer(spelt, areQuoted ? `"${typed}` : typed);
}
