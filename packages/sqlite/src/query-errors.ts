import { invalid } from '@mcp-resources/database';
import { Code, codeOf } from './errors.ts';

/** The complaints that are about the query's own text. Only what a pattern matches is passed on. */
const COMPLAINTS = [
  /^misuse of (aliased )?(aggregate|window)( function)?:? \w+(\(\))?/,
  /^wrong number of arguments to function \w+\(\)/,
  /^too many arguments on \w+\(\)/,
  /^\w+\(\) may not be used as a window function/,
  /^(FILTER|ORDER BY) may not be used with non-aggregate \w+\(\)/,
  /^SELECTs to the left and right of [A-Z ]+ do not have the same number of result columns/,
  /^sub-select returns \d+ columns - expected \d+/,
  /^(circular reference|multiple references to recursive table|recursive reference in a subquery)/,
  /^(recursive aggregate queries not supported|cannot use window functions in recursive queries)/,
  /^(row value misused|no such window|unsupported frame specification|datatype mismatch)/,
  /^(malformed JSON|JSON cannot hold BLOB values|bad JSON path|JSON path error|integer overflow)/,
  /^json_object\(\) (requires an even number of arguments|labels must be TEXT)/,
  /^aggregate functions are not allowed in the GROUP BY clause/,
  /^HAVING clause on a non-aggregate query/,
  /^DISTINCT (aggregates must have exactly one argument|is not supported for window functions)/,
  /^RANGE with offset PRECEDING\/FOLLOWING requires one ORDER BY expression/,
  /^ESCAPE expression must be a single character/,
  /^(all VALUES must have the same number of terms|argument of ntile must be a positive integer)/,
  /^(parser stack overflow|Expression tree is too large|too many terms in compound SELECT)/,
  /^ON clause references tables to its right/,
];

/** Other words of SQLite's could quote a value from inside a view. */
export function explainQueryError(error: unknown): unknown {
  if (codeOf(error) !== Code.error && codeOf(error) !== Code.mismatch) return error;
  const { message } = error as Error;
  const [complaint] = COMPLAINTS.flatMap((pattern) => pattern.exec(message)?.[0] ?? []);
  return invalid(
    complaint
      ? `SQLite refuses the query: ${complaint}.`
      : "SQLite could not run the query. Check each function's arguments.",
  );
}
