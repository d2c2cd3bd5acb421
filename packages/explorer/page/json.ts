import { make } from './dom.ts';
import { linkTo } from './links.ts';

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|\{\s*\}|\[\s*\]|[{}[\],]|[^\s"{}[\],]+/g;

/** A line that `layOut` made: all up to the value, the name in that, the value, and the rest. */
const LINE = /^( *(?:("(?:[^"\\]|\\.)*")\s*: )?)("(?:[^"\\]|\\.)*"|[\w.+-]+)(,?\n?)$/;

/** The names under which folders, tables and pages of rows give the URI of another resource. */
const LINKING = ['"uri"', '"next"', '"rows"'];

/** Indents JSON, or gives undefined. It works on tokens, since parsing would round long numbers. */
export function layOut(json: string): string | undefined {
  try {
    JSON.parse(json);
  } catch {
    return undefined;
  }
  let text = '';
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(depth)}`;
  for (const [token] of json.matchAll(TOKEN)) {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;

    if (token === '{' || token === '[' || token === ',') text += token + newLine();
    else if (token === '}' || token === ']') text += newLine() + token;
    else text += token.endsWith(':') ? `${token} ` : token;
    // Deep nesting would fill the memory with spaces.
    if (text.length > 10_000 + 10 * json.length) return undefined;
  }
  return text;
}

/** Colours the values in lines that `layOut` made. */
export const colour = (lines: string) =>
  lines.split(/(?<=\n)/).flatMap((line) => {
    const [, before = '', name = '', value, after = ''] = LINE.exec(line) ?? [];
    return value === undefined ? line : [before, valueElement(name, value), after];
  });

function valueElement(name: string, value: string): HTMLElement {
  if (value[0] !== '"') return make('span', { className: 'literal' }, value);
  const isLink = LINKING.includes(name) && /^"[a-z][\w+.-]*:\S+"$/i.test(value);
  return isLink
    ? make('a', { href: linkTo({ uri: JSON.parse(value) }) }, value)
    : make('span', { className: 'string' }, value);
}

/** The JSON of each item of an array. For an object, names and values take turns. */
export function itemsOf(json: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1) start = index;
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    const isInside = depth === 1 && !'{[,'.includes(token);
    if (isInside) items.push(json.slice(start, index + token.length).replace(/\s*:$/, ''));
  }
  return items;
}

/** The JSON of each member of an object, in its order. */
export function membersOf(json: string): Map<string, string> {
  const items = itemsOf(json);
  return new Map(
    items.flatMap((item, index) => (index % 2 ? [[textOf(items[index - 1] ?? ''), item]] : [])),
  );
}

/** A string without its quotes, and any other value as it is written. */
export const textOf = (json: string): string => (json.startsWith('"') ? JSON.parse(json) : json);
