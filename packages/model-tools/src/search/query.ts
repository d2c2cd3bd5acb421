import { ToolError } from '../tool.ts';
import type { SearchQuery } from '../view.ts';

/** Where a text first matches, as its start and end. */
type Find = (text: string) => readonly [start: number, end: number] | undefined;

export interface Query extends SearchQuery {
  readonly find: Find;
}

export const LONGEST_PATTERN = 1000;
/** Matching takes time in proportion to the text times this. */
const LARGEST_PROGRAM = 1200;
// The capitals in `\W`, `\p{Lu}`, `\xFF` and `(?P<` are syntax.
const SYNTAX_WITH_CAPITALS = /\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\.|\(\?P</g;
const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

export const quote = (text: string) => text.replace(SPECIAL, '\\$&');

export async function compileQuery(given: string, regex: boolean): Promise<Query> {
  const text = given.replace(/[\r\n]+$/, '');
  if (text === '' || text.length > LONGEST_PATTERN || /[\r\n\0]/.test(text)) {
    throw new ToolError(
      `A query is one line of 1 to ${LONGEST_PATTERN} characters, as it is matched against each line.`,
    );
  }
  const ignoreCase = !/\p{Lu}/u.test(regex ? text.replace(SYNTAX_WITH_CAPITALS, '') : text);
  if (regex) {
    const advice =
      'It takes RE2 syntax, with no lookaround or backreferences. To match ( [ { * + or ? as it is, put \\ before it, or leave regex out.';
    return {
      text,
      regex,
      ignoreCase,
      ...(await compilePattern('regular expression', text, ignoreCase, advice)),
    };
  }
  return plainQuery(text, ignoreCase);
}

export function plainQuery(text: string, ignoreCase: boolean): Query {
  const forms = new Set([text, text.normalize('NFC'), text.normalize('NFD')]);
  const literal = new RegExp([...forms].map(quote).join('|'), ignoreCase ? 'iu' : 'u');
  const find: Find = (subject) => {
    const match = literal.exec(subject);
    return match ? [match.index, match.index + match[0].length] : undefined;
  };
  return { text, regex: false, ignoreCase, find, matches: (subject) => literal.test(subject) };
}

/** A client's pattern never reaches `RegExp`, where a short one can run for ever. */
export async function compilePattern(
  kind: string,
  pattern: string,
  ignoreCase: boolean,
  advice: string,
): Promise<Pick<Query, 'find' | 'matches'>> {
  const { RE2JS } = await import('re2js');
  let compiled: ReturnType<typeof RE2JS.compile>;
  try {
    compiled = RE2JS.compile(pattern, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    const problem = (error as Error).message.replace(/^error parsing regexp: |: `.*/gs, '');
    throw new ToolError(`The ${kind} is not valid: ${problem}. ${advice}`);
  }
  if (compiled.programSize() > LARGEST_PROGRAM) {
    throw new ToolError(`The ${kind} is too complex. Use fewer or smaller {counts}.`);
  }
  return {
    matches: (subject) => compiled.test(subject),
    find: (subject) => {
      // A plain test is much quicker than finding where.
      const matcher = compiled.test(subject) ? compiled.matcher(subject) : undefined;
      return matcher?.find() ? [matcher.start(), matcher.end()] : undefined;
    },
  };
}
