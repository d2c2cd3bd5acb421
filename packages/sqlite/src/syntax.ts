import type { TextDecoder } from 'node:util';
import {
  type Bind,
  identifier,
  invalid,
  readBytes,
  reference,
  type Syntax,
} from '@mcp-resources/database';
import type { Column } from './schema.ts';
import { selectValue, toValue } from './values.ts';

const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const MOST_KEY_BYTES = 8192;
const BOOLEANS: Record<string, string | undefined> = { true: '1', false: '0' };

export function sqliteSyntax(decoder: TextDecoder): Syntax<Column> {
  return {
    source: ({ bareName }) => `main.${identifier(bareName)}`,
    parameter: (number) => `?${number}`,
    operand: reference,
    value,
    nullTest: (column, isNull) => `${reference(column)} is ${isNull ? '' : 'not '}null`,
    ilike: (column, pattern, bind) => `${reference(column)} glob ${bind(toGlob(pattern))}`,
    mark,
    fromMark,
    digest(column) {
      const bytes = `cast(${reference(column)} as blob)`;
      return `(length(${bytes}) || hex(substr(${bytes}, 1, 12)) || hex(substr(${bytes}, -12)))`;
    },
    byteLength: (sql) => `octet_length(${sql})`,
    keyText: (column) => selectValue(reference(column), MOST_KEY_BYTES, decoder),
    toKeyText: (cell) => Object.values(toValue(cell, decoder)).join(),
    select: (column, maxBytes) =>
      column.canBeLong ? selectValue(reference(column), maxBytes, decoder) : reference(column),
    toValue: (_, cell) => toValue(cell, decoder),
    // A column can hold any value, so none is wrong for it.
    blame: () => undefined,
  };
}

/** SQLite converts text to the column's own type. Where it has none, each row's value decides. */
function value(column: Column, text: string, bind: Bind): string {
  const { affinity, kind } = column;
  if (affinity === 'blob') return bind(readBytes(column, text));
  const truth = kind === 'boolean' ? BOOLEANS[text.toLowerCase()] : undefined;
  const number = truth ?? (affinity === 'none' && NUMBER.test(text) ? text : undefined);
  if (number === undefined) return bind(text);
  return `iif(typeof(${reference(column)}) = 'text', ${bind(text)}, ${bind(number)} + 0)`;
}

/** `like` ignores the case of ASCII letters alone, so each letter becomes a choice of two. */
function toGlob(pattern: string): string {
  return pattern.replace(/\\?./gsu, (part) => {
    if (part === '%' || part === '_') return part === '%' ? '*' : '?';
    const letter = part.replace(/^\\(?=.)/s, '');
    const cases = new Set([letter, letter.toLowerCase(), letter.toUpperCase()]);
    const single = [...cases].filter((one) => [...one].length === 1);
    return single.length > 1 || '*?['.includes(letter) ? `[${single.join('')}]` : letter;
  });
}

/** A letter for the value's type, which may differ from row to row, and then all its digits or bytes. */
function mark(column: Column): string {
  const sql = reference(column);
  return `case typeof(${sql}) when 'integer' then 'i' || ${sql} when 'real' then 'r' || printf('%!.20e', ${sql})
    when 'text' then 't' || hex(${sql}) when 'blob' then 'b' || hex(${sql}) end`;
}

function fromMark(_: Column, mark: string, bind: Bind): string {
  const rest = mark.slice(1);
  if (/^i-?\d{1,19}$/.test(mark)) return `(${bind(rest)} + 0)`;
  const real = Number(rest.replace('Inf', 'Infinity'));
  if (mark[0] === 'r' && !Number.isNaN(real)) return bind(real);
  if (!/^[tb]([\dA-F]{2})*$/.test(mark))
    throw invalid('after is not from a page of these rows. Leave it out to start again.');
  // Joining bytes gives text with no affinity, which SQLite compares as it is.
  return mark[0] === 't' ? `(x'${rest}' || '')` : `x'${rest}'`;
}
