// SQLite keeps no record of what a view or a generated column reads, only the text that made it. That
// text is read generously: whatever it could mean counts as read.

const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|"(?:[^"]|"")*"|'(?:[^']|'')*'|`(?:[^`]|``)*`|\[[^\]]*\]|[\w$\u0080-\uffff]+|\S/gs;
/** What comes before a star that stands for columns, and not for a product or `count(*)`. */
const BEFORE_A_STAR = ['select', 'distinct', 'all', ',', '.'];

/** SQLite ignores the case of ASCII letters alone. */
export function fold(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function tokensOf(sql: string): string[] {
  const text = fold(sql);
  // To SQLite, a byte order mark before a token is a space.
  const tokens = (text.match(TOKEN) ?? []).map((token) => token.replace(/^\ufeff+/, ''));
  return tokens.filter((token) => token !== '' && !/^(--|\/\*)/.test(token));
}

/** A string counts as a name, since SQLite takes it for one where no string can stand. */
function nameOf(token: string): string {
  const [quote = ''] = token;
  if (quote === '[') return token.slice(1, -1);
  return `"'\``.includes(quote) ? token.slice(1, -1).replaceAll(quote + quote, quote) : token;
}

export interface Mentions {
  /** Folded. */
  readonly names: ReadonlySet<string>;
  /** Whether it may read columns that it does not name: by a star, a natural join or `in table`. */
  readonly readsUnnamed: boolean;
}

export function mentionsIn(sql: string): Mentions {
  const tokens = tokensOf(sql);
  const readsUnnamed = tokens.some(
    (token, index) =>
      token === 'natural' ||
      (token === '*' && BEFORE_A_STAR.includes(tokens[index - 1] ?? '')) ||
      (token === 'in' && tokens[index + 1] !== '('),
  );
  return { names: new Set(tokens.map(nameOf)), readsUnnamed };
}

/** For each column of a `create table`, in their order, the names in the brackets after its `as`. */
export function generatedFrom(sql: string): Set<string>[] {
  const columns = [new Set<string>()];
  let depth = 0;
  let isInside = false;
  for (const token of tokensOf(sql)) {
    if (token === '(') depth++;
    else if (token === ')' && --depth === 1) isInside = false;
    else if (depth === 1 && token === ',') columns.push(new Set());
    else if (depth === 1) isInside = token === 'as';
    else if (isInside) columns.at(-1)?.add(nameOf(token));
  }
  return columns;
}
