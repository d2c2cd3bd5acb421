import nativePath, { type PlatformPath } from 'node:path';
import picomatch from 'picomatch';

/** The patterns of one option. They disregard letter case and Unicode form. */
export class Globs {
  readonly #matchers: readonly { whole: RegExp; foldersOnly: boolean; base: string }[];

  constructor(option: string, patterns: readonly string[], platform: PlatformPath = nativePath) {
    this.#matchers = patterns.map((pattern) => {
      const written = pattern.normalize().replaceAll(platform.sep, '/');
      const glob = anchor(written);
      if (glob === '' || /^!|^[a-z]:\/|(?:^|\/)\.\.(?:\/|$)/i.test(written)) {
        throw new TypeError(
          `${option} takes globs for paths inside the folder, without "!", not "${pattern}"`,
        );
      }
      return {
        whole: compile(glob),
        foldersOnly: written.endsWith('/'),
        base: asPrefix(picomatch.scan(glob, { unescape: true }).base),
      };
    });
  }

  get isEmpty(): boolean {
    return this.#matchers.length === 0;
  }

  /** Whether a pattern names this path, or a folder that holds it. */
  covers(path: string, isFolder: boolean): boolean {
    const subject = path.normalize();
    return this.#matchers.some(({ whole, foldersOnly }) => {
      if ((isFolder || !foldersOnly) && whole.test(subject)) return true;
      for (let end = subject.indexOf('/'); end !== -1; end = subject.indexOf('/', end + 1)) {
        if (whole.test(subject.slice(0, end))) return true;
      }
      return false;
    });
  }

  /** Whether a pattern could name something inside this folder. */
  reachesInto(folder: string): boolean {
    const prefix = asPrefix(folder.normalize());
    return this.#matchers.some(({ base }) => base.startsWith(prefix) || prefix.startsWith(base));
  }
}

/** As in `.gitignore`, a pattern holds at any depth unless a slash comes before its end. */
function anchor(pattern: string): string {
  const trimmed = pattern.replace(/\/+$/, '');
  if (trimmed === '' || trimmed === '.') return '';
  return trimmed.includes('/') ? trimmed.replace(/^\.?\/+/, '') : `**/${trimmed}`;
}

function compile(glob: string): RegExp {
  // Picomatch would read these as a regular expression, and so miss `report (1).pdf`.
  const literal = glob.replace(/\\.|[()|+"]/g, (text) => (text.length === 1 ? `\\${text}` : text));
  // With `s`, a line break in a name cannot slip past `**`.
  return picomatch.makeRe(literal, { dot: true, posix: true, flags: 'is', windows: false });
}

function asPrefix(folder: string): string {
  return folder === '' ? '' : `${folder.toLowerCase()}/`;
}
