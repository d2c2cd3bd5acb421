import { words } from './grammar.ts';

// All that a query may call on SQLite. Nothing here reads a table, a file or the connection's state.

export const FUNCTIONS = words(`
  count sum total avg min max group_concat string_agg json_group_array json_group_object
  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
  abs ceil ceiling degrees exp floor ln log10 pi power radians random round sign sqrt
  acos asin atan atan2 cos sin tan sinh cosh tanh
  char concat concat_ws format glob hex instr length like lower ltrim octet_length printf quote replace
  rtrim substr substring trim unhex unicode upper
  date datetime julianday strftime time timediff unixepoch
  json_array_length json_extract json_insert json_object json_patch json_quote json_remove json_replace
  json_set json_type json_valid
  ifnull iif typeof`);

/** The parser's name for `trim`, and two that libsql lacks or gives another meaning. */
export const SYNONYMS = new Map([
  ['btrim', 'trim'],
  ['pow', 'power'],
  ['log', 'log10'],
]);

const JSON_COLUMNS = ['key', 'value', 'type', 'atom', 'id', 'parent', 'fullkey', 'path'];

export const TABLE_FUNCTIONS = new Map([
  ['json_each', JSON_COLUMNS],
  ['json_tree', JSON_COLUMNS],
  ['generate_series', ['value']],
]);

/** From those that bind most tightly. `like`, `in`, `between` and `is` bind as `=` does. */
export const PRECEDENCE = ['|| -> ->>', '* / %', '+ -', '& | << >> ~', '< > <= >=', '= == <>'].map(
  words,
);

export const OPERATORS = new Set(PRECEDENCE.flatMap((level) => [...level]));

/** What each name of a type means, by the names that the parser gives. */
export const TYPES = new Map(
  Object.entries({
    integer: 'integer int int2 int4 int8 tinyint',
    real: 'real float4 float8 double',
    numeric: 'numeric number bool',
    text: 'text varchar nvarchar bpchar char',
    blob: 'blob',
  }).flatMap(([type, names]) => [...words(names)].map((name) => [name, type] as const)),
);

export const COLLATIONS = words('binary nocase rtrim');
