import ignore, { type Ignore } from 'ignore';

// Git's own default on each platform's usual file system.
const OPTIONS = { ignorecase: process.platform === 'darwin' || process.platform === 'win32' };
const TEXTS_KEPT = 1000;
const ANSWERS_KEPT = 1000;

/** The patterns of one `.gitignore`, for paths that are relative to it. */
export class IgnorePatterns {
  static readonly #byText = new Map<string, IgnorePatterns>();
  #ignore: Ignore;
  #answers = 0;

  private constructor(patterns: Ignore) {
    this.#ignore = patterns;
  }

  /** Compiling costs far more than a read, so requests share what was compiled. */
  static parse(text: string): IgnorePatterns {
    const known = IgnorePatterns.#byText.get(text);
    if (known) return known;
    // A lone CR ends lines only where nothing else does: `Icon\r` is a real name on macOS.
    const lines = text.includes('\n') ? text : text.replaceAll('\r', '\n');
    const patterns = new IgnorePatterns(ignore(OPTIONS).add(lines.normalize()));
    if (IgnorePatterns.#byText.size === TEXTS_KEPT) IgnorePatterns.#byText.clear();
    IgnorePatterns.#byText.set(text, patterns);
    return patterns;
  }

  test(path: string): { ignored: boolean; unignored: boolean } {
    // `ignore` remembers every answer for ever. A copy shares the patterns, and starts afresh.
    if (++this.#answers % ANSWERS_KEPT === 0) this.#ignore = this.#copy();
    return this.#ignore.test(path);
  }

  followedBy(line: string): IgnorePatterns {
    return new IgnorePatterns(this.#copy().add(line));
  }

  #copy(): Ignore {
    return ignore(OPTIONS).add(this.#ignore);
  }
}
