import { invalid } from '@mcp-resources/database';
import { ResourceError } from '@mcp-resources/server';
import { explain, sqlState } from '../errors.ts';

/** The complaints about types, grouping, windows, recursion and constants that are passed on. */
const ABOUT_THE_TEXT = /^(22...|0A000|42(601|70[24]|725|80[349]|846|883|P(08|10|18|19|2[0-2])))$/;

/** In our own words, since the database's could quote a value from inside a view or a policy. */
const FAULTS: Record<string, string | undefined> = {
  '21000': 'a subquery that is used as a value gave more than one row',
  '22003': 'a number is out of range for its type',
  '22007': 'a text is not a valid date or time',
  '22008': 'a date or time is out of range',
  '22012': 'division by zero. Divide by nullif(x, 0)',
  '2201B': 'a regular expression is not valid',
  '2201E': 'a logarithm of a number that is not positive',
  '2201F': 'a power or root that is not defined',
  '22023': "a function's argument is not valid, such as an unknown unit or JSON of the wrong kind",
  '22P02': 'a text is not valid for the type that it is cast to',
  '0A000': 'it needs what PostgreSQL lacks, such as a full join on other than equality',
  '42P22': 'two collations conflict. Add collate "default"',
  '54000': 'a value is too large',
  '54001': 'it is nested too deeply',
};

/** What the model may learn of why its query failed. */
export function explainQueryError(error: unknown): unknown {
  const state = sqlState(error);
  if (state === undefined || explain(error) !== error) return error;
  const { message, position, internalPosition, where } = error as Error & Record<string, unknown>;
  // A place in our own text means that it failed before any row was read. JSON adds its line as `where`.
  const isOurs = position && !internalPosition && (!where || state === '22P02');
  if (isOurs && ABOUT_THE_TEXT.test(state))
    return invalid(`PostgreSQL refuses the query: ${message.replaceAll('pg_catalog.', '')}.`);
  const fault = FAULTS[state] ?? (state.startsWith('22') ? 'a value does not suit a function' : '');
  if (fault) return invalid(`The query failed: ${fault}.`);
  // PostGIS, for one, cannot turn every value into JSON.
  const advice = state === 'XX000' ? " Cast a column of an extension's type to text." : '';
  return new ResourceError(`The query failed, with SQLSTATE ${state}.${advice}`, { cause: error });
}
