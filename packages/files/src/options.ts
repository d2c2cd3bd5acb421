import { existsSync } from 'node:fs';
import { join, normalize, resolve, sep } from 'node:path';
import { TextDecoder } from 'node:util';
import type { Converter } from '@mcp-resources/server';
import { Globs } from './globs.ts';
import { isKnownExtension } from './media-types.ts';
import { type Location, locate, toPath } from './root.ts';

/** The options of `directory`. */
export interface DirectoryOptions {
  /** Globs. If there are any, only the files that one of them covers are served. */
  readonly include?: readonly string[];
  /** Globs for files and folders to hide. They win over `include` and `reveal`. */
  readonly exclude?: readonly string[];
  /**
   * Globs that bring back dot names, keys and what Git ignores, but never `.git`. Keys and dot names
   * inside a revealed folder stay hidden.
   */
  readonly reveal?: readonly string[];
  /** Serves files and folders whose names start with a dot, apart from keys. Default: `false`. */
  readonly dotfiles?: boolean;
  /**
   * Hides `.git` and what Git ignores. `'folder'` reads only the `.gitignore` files in and under the
   * root. Default: `'repository'`, which `true` means too.
   */
  readonly gitignore?: boolean | 'repository' | 'folder';
  /** The largest file that may be read whole, in bytes. Default: 7 MiB. */
  readonly maxFileSize?: number;
  /**
   * The encoding of text files, by any label that `TextDecoder` knows, or labels by glob, as in
   * `{ '*.csv': 'latin1' }`, where the first that fits holds. Default: `utf-8`.
   */
  readonly encoding?: string | Readonly<Record<string, string>>;
  /**
   * Looks at every visible file in place of waiting for events, for a disk that sends none. A number
   * is the rest between two looks in milliseconds, and `true` is 250. Default: `false`.
   */
  readonly poll?: boolean | number;
  /** Gives the model's tools the text of documents: `documents()` from `@mcp-resources/documents`. */
  readonly convert?: Converter | undefined;
}

/** The options once checked. */
export interface Settings extends Location {
  readonly include: Globs;
  readonly exclude: Globs;
  readonly reveal: Globs;
  readonly dotfiles: boolean;
  readonly hidesAllDotNames: boolean;
  readonly gitignore: false | 'repository' | 'folder';
  readonly maxFileSize: number;
  /** The standard name of a file's encoding, by its real path. */
  encodingOf(path: string): string;
  /** All that `encodingOf` can give. */
  readonly encodings: readonly string[];
  /** Whether text keeps its byte order mark. */
  readonly keepsMark?: boolean;
  /** Present where events are not to be used. */
  readonly pollMs: number | undefined;
}

export const POLL_MS = 250;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function settle(root: string | URL, options: DirectoryOptions): Settings {
  const {
    include = [],
    exclude = [],
    reveal = [],
    dotfiles = false,
    gitignore = true,
    // In base64 this stays under the 10 MiB at which the official clients drop a stdio connection.
    maxFileSize = 7 * 1024 * 1024,
    encoding = {},
    poll = false,
    ...unknown
  } = options;
  // A misspelt `exclude` must not leave files exposed.
  const [stray] = Object.keys(unknown);
  if (stray !== undefined) {
    throw new TypeError(
      `Unknown option ${stray}. Use include, exclude, reveal, dotfiles, gitignore, maxFileSize, encoding, poll or convert.`,
    );
  }
  if (!Number.isSafeInteger(maxFileSize) || maxFileSize < 0) {
    throw new RangeError(`maxFileSize must be a whole number of bytes, not ${String(maxFileSize)}`);
  }
  if (![true, false, 'repository', 'folder'].includes(gitignore)) {
    throw new TypeError("gitignore must be true or false, 'folder' or 'repository'");
  }
  if (typeof dotfiles !== 'boolean') throw new TypeError('dotfiles must be true or false');

  const path = toPath(root);
  const location = locate(path);
  const isFolder = location.only === undefined;
  return {
    ...location,
    include: toGlobs('include', include, path),
    exclude: toGlobs('exclude', exclude, path),
    reveal: toGlobs('reveal', reveal, path),
    dotfiles,
    hidesAllDotNames: isFolder && !dotfiles && reveal.length === 0,
    gitignore: isFolder && (gitignore === true ? 'repository' : gitignore),
    maxFileSize,
    ...toEncodings(encoding, path),
    pollMs: toInterval(poll),
  };
}

function toGlobs(option: string, patterns: unknown, root: string): Globs {
  if (!Array.isArray(patterns) || patterns.some((pattern) => typeof pattern !== 'string')) {
    throw new TypeError(`${option} must be an array of globs`);
  }
  for (const pattern of patterns) {
    if (startsWithRoot(pattern, root)) {
      throw new TypeError(
        `${option} takes globs that start inside the folder, so leave the folder's own path out of "${pattern}"`,
      );
    }
    if (isKnownExtension(pattern.trim()) && !existsSync(join(root, pattern))) {
      throw new TypeError(
        `The glob "${pattern}" in ${option} looks mistyped. For files that end so, write "*${pattern}". For that very name, write "**/${pattern}".`,
      );
    }
  }
  return new Globs(option, patterns);
}

/** A shell completes `docs/drafts` for the `drafts` in `docs`, and that would match nothing. */
function startsWithRoot(pattern: string, root: string): boolean {
  return [join(root, sep), join(resolve(root), sep)].some(
    (start) => normalize(pattern).startsWith(start) && !existsSync(join(root, start)),
  );
}

function toEncodings(option: unknown, root: string): Pick<Settings, 'encodingOf' | 'encodings'> {
  if (typeof option === 'string') {
    const name = standardName(option);
    return { encodingOf: () => name, encodings: [name] };
  }
  if (Object.prototype.toString.call(option) !== '[object Object]') {
    throw new TypeError("encoding must be a label, or labels by glob, as in { '*.csv': 'latin1' }");
  }
  const rules = Object.entries(option as object).map(([glob, label]) => ({
    globs: toGlobs('encoding', [glob], root),
    name: standardName(String(label)),
  }));
  return {
    encodingOf: (path) => rules.find(({ globs }) => globs.covers(path, false))?.name ?? 'utf-8',
    encodings: [...new Set(['utf-8', ...rules.map(({ name }) => name)])],
  };
}

function standardName(label: string): string {
  return new TextDecoder(label).encoding;
}

function toInterval(poll: unknown): number | undefined {
  if (typeof poll === 'boolean') return poll ? POLL_MS : undefined;
  if (typeof poll === 'number' && poll >= 1 && poll <= LONGEST_TIMER_MS) return poll;
  throw new TypeError(`poll must be true, false or a number of milliseconds, not ${String(poll)}`);
}
