import { plain } from '../prefix.ts';
import { compilePattern, LONGEST_PATTERN, quote } from './query.ts';

/** A model's glob. It may match from any `/` of a URI on, and covers what is in a folder that it names. */
export interface Glob {
  fits(uri: string): boolean;
  /** A glob that some name in each fitting path fits too, below these starts. A source can skip the rest. */
  nameBelow(starts: readonly string[]): string | undefined;
}

const TOKEN = /\*\*\/|\*\*|\[!?[^\]]+\]|\\.|./gsu;
const SYNTAX: Record<string, string> = {
  '**/': '(?:.*/)?',
  '**': '.*',
  '*': '[^/]*',
  '?': '[^/]',
  '{': '(?:',
  '}': ')',
};
/** What every tool reads alike. `?` is left out, since some match it with one byte. */
const SIMPLE_NAME = /^(?:[\w.-]|\*(?!\*)|\{[\w.-]+(?:,[\w.-]+)*\})+$/;
const ADVICE = 'It takes *, **, ?, [a-z] and {a,b}, as in src/**/*.{js,ts}.';

/**
 * Brackets and commas stand in real names, as in `app/[locale]` and `a,b.md`, so a glob that has them is
 * taken both ways. A leading `!` turns it round.
 */
export async function compileGlob(glob: string): Promise<Glob> {
  const isNegated = glob.startsWith('!');
  const path = glob
    .slice(0, LONGEST_PATTERN)
    .replace(/^!?(?:[a-z][\w+.-]*:)?(?:\.?\/)*|\/$/gi, '')
    .normalize();
  const asNames = await matcherFor(path, false);
  const asSyntax = /[[,]/.test(path) ? await matcherFor(path, true).catch(() => asNames) : asNames;
  const fits = (uri: string) => {
    const subject = plain(uri).replace(/^[^:]*:/, '');
    return (asNames(subject) || (asSyntax !== asNames && asSyntax(subject))) !== isNegated;
  };

  const isPlain = !isNegated && !/[[\\,]|\{[^}]*\//.test(path.replace(/\{[^{}/]*\}/g, ''));
  const name = path
    .split('/')
    .findLast((name) => isPlain && /\w/.test(name) && SIMPLE_NAME.test(name));
  const fitsName = name === undefined ? undefined : await matcherFor(name, false);
  const nameBelow = (starts: readonly string[]) =>
    starts.some((start) => fitsName?.(plain(start).replace(/^[^:]*:/, ''))) ? undefined : name;
  return { fits, nameBelow };
}

/** Without `asSyntax`, brackets are plain text, and so are commas outside braces. */
async function matcherFor(glob: string, asSyntax: boolean): Promise<(path: string) => boolean> {
  let depth = 0;
  const isList = asSyntax && glob.includes('*');
  const spaced = isList ? glob.replace(/, +/g, ',') : glob.replace(/(?<=\{[^}]*), +/g, ',');
  const body = spaced.replace(asSyntax ? TOKEN : /\*\*\/|\*\*|\\.|./gsu, (token) => {
    if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
    if (token === ',') return isList || depth > 0 ? '|' : ',';
    if (token.length > 2 && token.startsWith('[')) return token.replace(/^\[!/, '[^');
    return SYNTAX[token] ?? quote(token.replace(/^\\(?=.)/, ''));
  });
  return (await compilePattern('glob', `(?:^|/)(?:${body})(?:/|$)`, true, ADVICE)).matches;
}
