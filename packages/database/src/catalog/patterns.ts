import { fold, unquote } from '../names.ts';
import type { Column, Table } from './table.ts';

export type ColumnPattern = (table: Pick<Table, 'schema' | 'bareName'>, column: string) => boolean;

/**
 * One entry of `hideColumns` or `showColumns`. Letter case is ignored, a table without a schema
 * stands for that name in every schema, and a column alone for that name in every table.
 */
export function columnPattern(pattern: string): ColumnPattern {
  const parts = fold(unquote(pattern.trim())).split('*');
  const escaped = parts.map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  const matcher = new RegExp(`^${escaped.join('.*')}$`, 's');
  const matches = (name: string) => matcher.test(fold(name));
  return ({ schema, bareName }, column) =>
    matches(column) ||
    matches(`${bareName}.${column}`) ||
    matches(`${schema}.${bareName}.${column}`);
}

/** These match a name in snake case. The `_?` is for words that are run together. */
const SECRET_NAMES = [
  /pass_?(word|wd|phrase|code|hash)|pwd|(^|_)pw(_|$|hash)/,
  /(^|(user|admin|db|smtp|ftp|mail|hashed|encrypted)_?)pass$/,
  /secret(?!ar|ion)|token(?!i[sz])|credential/,
  /(api|access|private|priv|signing|encryption|master|auth|session|hmac|ssh)_?key(?!word)/,
  /(^|_)key_(hash|digest|material)|(^|_)salt$|(recovery|backup)_?codes?$/,
  /(^|_)([th]?otp|mfa)_?(seed|key|code)$|^[th]?otp$/,
];

/** A last word which says that a column only tells about a secret, as in `token_type` or `tokenid`. */
const ABOUT_A_SECRET =
  /(_|token|secret|credential)(count|type|kind|name|symbol|status|policy|algorithm|at|date|expiry|id)$/;

/** Names that take their meaning from the table's, as in `api_tokens.key`. */
const BARE = /^(key|value|hash|digest)$/;

/** Whether a column's name says password, secret, token or key material, and its type could hold one. */
export function looksSecret({ name, kind }: Pick<Column, 'name' | 'kind'>, table: string): boolean {
  if (kind !== 'text' && kind !== 'other') return false;
  return saysSecret(BARE.test(fold(name)) ? `${table}_${name}` : name);
}

function saysSecret(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3_$2$4');
  const snake =
    fold(words)
      .match(/\p{L}+/gu)
      ?.join('_') ?? '';
  // Odd capitals, as in PassWORD or ToKen, would split a word.
  const spellings = [snake, fold(name)];
  return (
    !ABOUT_A_SECRET.test(snake) &&
    SECRET_NAMES.some((secret) => spellings.some((spelling) => secret.test(spelling)))
  );
}
