/** A slip in writing a glob, and its correction. */
const SLIPS: readonly (readonly [RegExp, (...found: string[]) => string])[] = [
  // Quotes that were meant for a shell.
  [/^(['"])(.+)\1$/, (_, __, glob) => `${glob}`],
  // A regular expression for an ending: `.*\.key$`.
  [/^\^?(?:\.[*+])?\\(\.\w+)\$?$/, (_, ending) => `*${ending}`],
  // Windows's separator, which is an escape elsewhere: `secret\*`.
  [/\\(?=[*\p{L}\p{N}_.])/gu, () => '/'],
  // Alternatives in the wrong brackets, or with the wrong mark: `*.(key|pem)`, `*.[key,pem]`.
  [/(?<=\.)[([{](\w\w+(?:[,;| ]+\w+)+)[)\]}]/g, (_, list) => `{${list?.split(/\W+/)}}`],
  // Braces around a single choice, which then stand for themselves: `*.{key}`.
  [/(?<![\\{])\{((?:(?!\.\.)[^{},])+)\}/g, (_, choice) => `${choice}`],
  // Two stars span folders only between slashes: `x/**.log`.
  [/(?<=\/)\*\*(?=[^/*])/g, () => '**/*'],
];

// A space is common in names, so it separates only after an extension, a slash or a last star.
const SEPARATOR = /\s*[,;|\n]\s*|(?<=\.[a-z]\w*\*?|\/\**|\})\s+/;
const ESCAPED_OR_BRACKETED = /\\.|\[.*?\]|\{(?:[^{}]|\{.*?\})*\}/;

/** The globs that a pattern was probably meant as, or `undefined` if it shows no slip. */
export function likelyMeaning(pattern: string): string[] | undefined {
  const corrected = SLIPS.reduce((glob, [slip, correct]) => glob.replace(slip, correct), pattern);
  const globs = split(corrected).filter((glob) => glob !== '');
  return globs.length === 0 || globs[0] === pattern ? undefined : globs;
}

function split(list: string): string[] {
  const token = new RegExp(`${ESCAPED_OR_BRACKETED.source}|(${SEPARATOR.source})`, 'gi');
  return list.replace(token, (text, separator) => (separator ? '\0' : text)).split('\0');
}
