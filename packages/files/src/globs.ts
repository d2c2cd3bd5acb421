import nativePath, { type PlatformPath, posix } from 'node:path';
import picomatch from 'picomatch';
import { likelyMeaning } from './glob-slips.ts';

const NOT_INSIDE = /^!|^(?:[a-z]:|~)\/|(?:^|\/)\.\.(?:\/|$)/i;
const EXTENDED_GLOB = /[@+?*!]\([^)]*\|/;
// With `s`, a line break in a name cannot slip past `**`. The last two make mistakes throw.
const SYNTAX = {
  dot: true,
  posix: true,
  flags: 'is',
  windows: false,
  strictBrackets: true,
  debug: true,
};

interface Matcher {
  readonly whole: RegExp;
  readonly foldersOnly: boolean;
  readonly takesAnyName: boolean;
  /** The names before its first wildcard, as a prefix. */
  readonly base: string;
}

/** The patterns of one option. They disregard letter case and Unicode form. */
export class Globs {
  readonly #matchers: Matcher[] = [];
  #start = '';

  constructor(option: string, patterns: readonly string[], platform: PlatformPath = nativePath) {
    for (const pattern of patterns) {
      const written = withoutPadding(pattern.normalize().replaceAll(platform.sep, '/'));
      if (!isInside(written)) {
        throw new TypeError(
          `${option} takes globs for paths inside the folder, without "!", not "${pattern}"`,
        );
      }
      const matcher = toMatcher(written);
      if (!matcher) {
        throw new TypeError(
          `${option} takes globs made of *, **, ?, [a-z] and {a,b}, not "${pattern}"`,
        );
      }
      const meaning = likelyMeaning(written);
      if (meaning) {
        const globs = meaning.map((glob) => `"${glob}"`).join(' and ');
        throw new TypeError(
          `The glob "${pattern}" in ${option} looks mistyped. If you mean ${globs}, write that. A mark that is part of a name goes in brackets, as in [,].`,
        );
      }
      this.#matchers.push(matcher);
    }
  }

  /** The same patterns, for paths that start inside a folder. */
  seenFrom(folder: string): Globs {
    const globs = new Globs('', []);
    globs.#matchers.push(...this.#matchers);
    globs.#start = `${this.#start}${folder}/`;
    return globs;
  }

  get isEmpty(): boolean {
    return this.#matchers.length === 0;
  }

  /** Whether a pattern names this path, or a folder that holds it. */
  covers(path: string, isFolder: boolean): boolean {
    const subject = this.#subject(path);
    return this.#matchers.some(({ whole, foldersOnly }) => {
      if ((isFolder || !foldersOnly) && whole.test(subject)) return true;
      for (let end = subject.indexOf('/'); end !== -1; end = subject.indexOf('/', end + 1)) {
        if (whole.test(subject.slice(0, end))) return true;
      }
      return false;
    });
  }

  /** Whether a pattern names this very path. With `byName`, one that ends in stars alone, as `docs/*`, does not count. */
  names(path: string, isFolder: boolean, byName: boolean): boolean {
    return this.#matchers.some(
      ({ whole, foldersOnly, takesAnyName }) =>
        (isFolder || !foldersOnly) && !(byName && takesAnyName) && whole.test(this.#subject(path)),
    );
  }

  /** Whether a pattern spells out this folder on its way, as `.github/*.yml` does `.github`. */
  passesThrough(folder: string): boolean {
    return this.#matchers.some(({ base }) => base.startsWith(asPrefix(this.#subject(folder))));
  }

  /** Whether this folder lies under one that a pattern spells out. */
  startsAbove(folder: string): boolean {
    const prefix = asPrefix(this.#subject(folder));
    return this.#matchers.some(({ base }) => base !== '' && prefix.startsWith(base));
  }

  /** Whether a pattern could name something inside this folder. */
  reachesInto(folder: string): boolean {
    const prefix = asPrefix(this.#subject(folder));
    return this.#matchers.some(({ base }) => base.startsWith(prefix) || prefix.startsWith(base));
  }

  #subject(path: string): string {
    return (this.#start + path).normalize();
  }
}

function isInside(pattern: string): boolean {
  return anchor(pattern) !== '' && !NOT_INSIDE.test(pattern);
}

function toMatcher(pattern: string): Matcher | undefined {
  const glob = anchor(pattern);
  const whole = compile(glob);
  if (!whole) return undefined;
  const base = asPrefix(picomatch.scan(glob, { unescape: true }).base);
  return {
    whole,
    foldersOnly: pattern.endsWith('/'),
    takesAnyName: /(?:^|\/)\*+$/.test(glob),
    base,
  };
}

/** Spaces around a pattern or its alternatives, as in `*.{js, ts}`, are no part of a name. */
function withoutPadding(pattern: string): string {
  return pattern.trim().replace(/\{.*?\}/g, (choice) => choice.replace(/\s*([{,}])\s*/g, '$1'));
}

/** As in `.gitignore`, a pattern holds at any depth unless a slash comes before its end. */
function anchor(pattern: string): string {
  const path = posix.join('/', pattern).replace(/^\/|\/$/g, '');
  return path === '' || /\/[^/]/.test(pattern) ? path : `**/${path}`;
}

/** Gives `undefined` for a malformed glob, which would otherwise hide nothing and say nothing. */
function compile(glob: string): RegExp | undefined {
  if (EXTENDED_GLOB.test(glob)) return undefined;
  // Picomatch would read these as a regular expression, and so miss `report (1).pdf`.
  const literal = glob.replace(/\\.|[()|+"]/g, (text) => (text.length === 1 ? `\\${text}` : text));
  try {
    return picomatch.makeRe(literal, SYNTAX);
  } catch {
    return undefined;
  }
}

function asPrefix(folder: string): string {
  return folder === '' ? '' : `${folder.toLowerCase()}/`;
}
