/**
 * RE2's syntax, in which queries come, and that of ripgrep are close but differ: in what is plain text,
 * in what `\w` and `\b` cover, in classes, and in what may be said of a line's end.
 */

const ESCAPE = String.raw`\\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]{1,3}|.)`;
const SET = String.raw`\[:\^?[a-z]+:\]|\\[dDsSwW]|\\[pP](?:\{[^}]*\}|.)`;
const IN_CLASS = String.raw`(?:${ESCAPE}|[^\]])`;
const UP_TO = `(?:-${IN_CLASS})?`;
const COUNT = String.raw`(?:0|[1-9]\d*)`;
const TOKEN = new RegExp(
  [
    String.raw`\\Q(?<quoted>.*?)(?:\\E|$)`,
    String.raw`\[(?<negated>\^?)(?<members>(?:\]${UP_TO})?(?:${SET}|${IN_CLASS}${UP_TO})*)\]`,
    String.raw`(?<group>\((?:\?P?<\w+>|(?!\?)))`,
    String.raw`\(\?(?<flags>[imsU-]*)(?<end>[:)])`,
    String.raw`(?<syntax>[)|^$.*+?]|\{${COUNT}(?:,${COUNT}?)?\})`,
    ESCAPE,
    '.',
  ].join('|'),
  'gsu',
);
const MEMBER = new RegExp(`(${SET})|(${ESCAPE}|.)(?:-(${ESCAPE}|.))?`, 'gsu');
const IS_SET = new RegExp(`^(?:${SET})$`, 'u');

const ASSERTIONS: Record<string, string> = {
  '\\A': '^',
  '\\z': '$',
  '\\b': '(?-u:\\b)',
  '\\B': '(?-u:\\B)',
};
const ASCII_SETS: Record<string, string> = { d: '0-9', s: '\\t\\f ', w: '0-9A-Za-z_' };
const CONTROLS: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** A pattern that is valid in RE2, as ripgrep must be given it to match the same lines under `--crlf`. */
export function inRipgrepSyntax(pattern: string): string {
  return Array.from(pattern.matchAll(TOKEN), ({ 0: token, groups = {} }) => {
    const { quoted, negated, members, group, flags, end, syntax } = groups;
    if (quoted !== undefined) return Array.from(quoted, toLiteral).join('');
    if (members !== undefined) return toClass(members, negated);
    if (group) return '(?:';
    if (flags !== undefined) return toFlags(flags, end);
    if (syntax) return syntax;
    return ASSERTIONS[token] ?? (IS_SET.test(token) ? toClass(token) : toLiteral(token));
  }).join('');
}

/** Only case bears on whether one line matches. */
function toFlags(flags: string, end = ':'): string {
  const kept = /-.*i/.test(flags) ? '-i' : flags.includes('i') ? 'i' : '';
  return kept === '' && end === ')' ? '' : `(?${kept}${end}`;
}

/** Ripgrep refuses a pattern that names a line's end or a NUL, so each class has them taken out. */
function toClass(members: string, negated = ''): string {
  const items = members.replace(MEMBER, (_, set?: string, first = '', last?: string) =>
    set ? toSet(set) : toEscape(first) + (last === undefined ? '' : `-${toEscape(last)}`),
  );
  return `[[${negated}${items}]--[\\x00\\r\\n]]`;
}

function toSet(set: string): string {
  if (set.startsWith('[')) return set;
  const letter = set.charAt(1);
  const isNegated = (letter === letter.toUpperCase()) !== set.includes('^');
  const members = ASCII_SETS[letter.toLowerCase()] ?? `\\p{${set.slice(2).replace(/[{^}]/g, '')}}`;
  return `[${isNegated ? '^' : ''}${members}]`;
}

function toLiteral(character: string): string {
  const escaped = toEscape(character);
  return /^\\x\{[0ad]\}$/.test(escaped) ? toClass(escaped) : escaped;
}

/** One character, written so that it means the same wherever it stands. */
function toEscape(character: string): string {
  if (/^[\p{L}\p{M}\p{N}]$/u.test(character)) return character;
  return `\\x{${codeOf(character).toString(16)}}`;
}

function codeOf(character: string): number {
  const escaped = character.startsWith('\\') ? character.slice(1) : '';
  if (/^x./.test(escaped)) return Number.parseInt(escaped.replace(/[x{}]/g, ''), 16);
  if (/^[0-7]/.test(escaped)) return Number.parseInt(escaped, 8);
  return CONTROLS[escaped] ?? (escaped || character).codePointAt(0) ?? 0;
}
