import { words } from './grammar.ts';

// All that a query may call on PostgreSQL. Nothing here reads a table, a file or a setting that its
// arguments name, changes anything, or gives a type such as regclass, whose values are looked up.

const AGGREGATES = `
  count sum avg min max any_value bool_and bool_or every bit_and bit_or bit_xor
  array_agg string_agg json_agg jsonb_agg json_object_agg jsonb_object_agg range_agg range_intersect_agg
  stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp
  regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
  mode percentile_cont percentile_disc`;

const WINDOWS = `
  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value`;

const NUMBERS = `
  abs cbrt ceil ceiling degrees div exp floor gcd lcm ln log log10 min_scale mod pi pow power radians
  random round scale sign sqrt trim_scale trunc width_bucket to_number
  acos acosd asin asind atan atand atan2 atan2d cos cosd cot sin sind tan tand sinh cosh tanh`;

const TEXT = `
  ascii bit_length btrim casefold char_length character_length chr concat concat_ws decode encode format
  initcap left length lower lpad ltrim md5 normalize is_normalized octet_length overlay position repeat
  replace reverse right rpad rtrim sha256 split_part starts_with strpos substr substring to_hex translate
  upper quote_literal like_escape similar_to_escape regexp_count regexp_instr regexp_like regexp_match
  regexp_replace regexp_split_to_array regexp_substr string_to_array pg_size_pretty
  similarity word_similarity levenshtein ts_rank ts_rank_cd`;

/** Their first argument may name a configuration, which is looked up. */
export const TEXT_SEARCH = words(`
  to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery`);

const DATES = `
  age date date_add date_bin date_part date_subtract date_trunc extract isfinite justify_days
  justify_hours justify_interval make_date make_interval make_time make_timestamp make_timestamptz
  now overlaps timezone to_char to_date to_timestamp
  clock_timestamp statement_timestamp transaction_timestamp`;

const JSON_VALUES = `
  to_json to_jsonb row_to_json array_to_json json_build_array jsonb_build_array json_build_object
  jsonb_build_object json_object jsonb_object json_array_length jsonb_array_length json_extract_path
  jsonb_extract_path json_extract_path_text jsonb_extract_path_text json_typeof jsonb_typeof
  json_strip_nulls jsonb_strip_nulls jsonb_set jsonb_insert jsonb_pretty jsonb_exists
  jsonb_path_exists jsonb_path_match jsonb_path_query_array jsonb_path_query_first`;

const ARRAYS_AND_RANGES = `
  array_append array_cat array_dims array_length array_lower array_ndims array_position array_positions
  array_prepend array_remove array_replace array_reverse array_sort array_to_string array_upper
  cardinality trim_array daterange int4range int8range numrange tsrange tstzrange isempty lower_inc
  lower_inf upper_inc upper_inf range_merge`;

const OTHERS = 'num_nonnulls num_nulls host masklen network family';

/** These give rows. Those with no columns take them from the query, as in `t(a int)`. */
export const TABLE_FUNCTIONS = new Map<string, readonly string[]>([
  ['generate_series', ['']],
  ['generate_subscripts', ['']],
  ['unnest', ['']],
  ['regexp_matches', ['']],
  ['regexp_split_to_table', ['']],
  ['string_to_table', ['']],
  ['json_object_keys', ['']],
  ['jsonb_object_keys', ['']],
  ['jsonb_path_query', ['']],
  ['json_array_elements', ['value']],
  ['jsonb_array_elements', ['value']],
  ['json_array_elements_text', ['value']],
  ['jsonb_array_elements_text', ['value']],
  ['json_each', ['key', 'value']],
  ['jsonb_each', ['key', 'value']],
  ['json_each_text', ['key', 'value']],
  ['jsonb_each_text', ['key', 'value']],
  ['json_to_record', []],
  ['jsonb_to_record', []],
  ['json_to_recordset', []],
  ['jsonb_to_recordset', []],
]);

export const FUNCTIONS = new Set([
  ...words(
    [AGGREGATES, WINDOWS, NUMBERS, TEXT, DATES, JSON_VALUES, ARRAYS_AND_RANGES, OTHERS].join(' '),
  ),
  ...TEXT_SEARCH,
  ...TABLE_FUNCTIONS.keys(),
]);

export const OPERATORS = words(`
  = <> < > <= >= + - * / % ^ |/ ||/ @ & | # << >> <<= >>= || ^@ ~ !~ ~* !~* ~~ !~~ ~~* !~~*
  -> ->> #> #>> #- @> <@ ? ?| ?& @? @@ && -|- &< &> <-> <=> <#>`);

/** By their names in `pg_catalog`, which the parser gives for `integer` and its like. */
export const TYPES = words(`
  bool int2 int4 int8 float4 float8 numeric money text varchar bpchar bytea uuid bit varbit
  date time timetz timestamp timestamptz interval json jsonb jsonpath inet cidr point
  daterange int4range int8range numrange tsrange tstzrange tsvector tsquery`);

export const COLLATIONS = words('C POSIX default ucs_basic unicode und-x-icu');
