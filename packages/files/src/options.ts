import { existsSync, opendirSync, realpathSync } from 'node:fs';
import { join, normalize, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TextDecoder } from 'node:util';
import { codeOf, isAbsent, isDenied } from './faults.ts';
import { Globs } from './globs.ts';

/** The options of `directory`. */
export interface DirectoryOptions {
  /** Globs. If there are any, only the files that one of them covers are served. */
  readonly include?: readonly string[];
  /** Globs for files and folders to hide. They win over `include`. */
  readonly exclude?: readonly string[];
  /** Serves files and folders whose names start with a dot. Default: `false`. */
  readonly dotfiles?: boolean;
  /** Hides `.git` and whatever the folder's `.gitignore` files ignore. Default: `true`. */
  readonly gitignore?: boolean;
  /** The largest file that may be read, in bytes. Default: 7 MiB. */
  readonly maxFileSize?: number;
  /** The encoding of text files, by any label that `TextDecoder` knows. Default: `utf-8`. */
  readonly encoding?: string;
}

/** The options once checked, with the root as the host's real path. */
export interface Settings {
  readonly root: string;
  readonly include: Globs;
  readonly exclude: Globs;
  readonly dotfiles: boolean;
  readonly gitignore: boolean;
  readonly maxFileSize: number;
  /** Whether the user chose `maxFileSize`. The default holds only for whole reads. */
  readonly isMaxFileSizeSet: boolean;
  readonly encoding: string;
}

export function settle(root: string | URL, options: DirectoryOptions): Settings {
  const {
    include = [],
    exclude = [],
    dotfiles = false,
    gitignore = true,
    // In base64 this stays under the 10 MiB at which the official clients drop a stdio connection.
    maxFileSize = 7 * 1024 * 1024,
    encoding = 'utf-8',
    ...unknown
  } = options;
  // A misspelt `exclude` must not leave files exposed.
  const [stray] = Object.keys(unknown);
  if (stray !== undefined) {
    throw new TypeError(
      `Unknown option ${stray}. Use include, exclude, dotfiles, gitignore, maxFileSize or encoding.`,
    );
  }
  if (!Number.isSafeInteger(maxFileSize) || maxFileSize < 0) {
    throw new RangeError(`maxFileSize must be a whole number of bytes, not ${String(maxFileSize)}`);
  }
  const folder = toPath(root);
  return {
    include: toGlobs('include', include, folder),
    exclude: toGlobs('exclude', exclude, folder),
    dotfiles: toBoolean('dotfiles', dotfiles),
    gitignore: toBoolean('gitignore', gitignore),
    maxFileSize,
    isMaxFileSizeSet: options.maxFileSize !== undefined,
    encoding: new TextDecoder(encoding).encoding,
    root: locate(folder),
  };
}

function toGlobs(option: string, patterns: unknown, root: string): Globs {
  if (!Array.isArray(patterns) || patterns.some((pattern) => typeof pattern !== 'string')) {
    throw new TypeError(`${option} must be an array of globs`);
  }
  const misplaced = patterns.find((pattern) => startsWithRoot(pattern, root));
  if (misplaced !== undefined) {
    throw new TypeError(
      `${option} takes globs that start inside the folder, so leave the folder's own path out of "${misplaced}"`,
    );
  }
  return new Globs(option, patterns);
}

/** A shell completes `docs/drafts` for the `drafts` in `docs`, and that would match nothing. */
function startsWithRoot(pattern: string, root: string): boolean {
  return [join(root, sep), join(resolve(root), sep)].some(
    (start) => normalize(pattern).startsWith(start) && !existsSync(join(root, start)),
  );
}

function toBoolean(option: string, value: unknown): boolean {
  if (typeof value !== 'boolean') throw new TypeError(`${option} must be true or false`);
  return value;
}

function toPath(root: string | URL): string {
  if (root instanceof URL || /^file:\/\//.test(root)) return fileURLToPath(root);
  // An unset variable must not serve the working directory.
  if (typeof root !== 'string' || root === '') {
    throw new TypeError('Name the folder to serve. The working directory is "."');
  }
  return root;
}

function locate(root: string): string {
  try {
    const real = realpathSync.native(resolve(root));
    opendirSync(real).closeSync();
    return real;
  } catch (cause) {
    throw new Error(`Cannot serve "${root}": ${reasonFor(cause)}`, { cause });
  }
}

function reasonFor(error: unknown): string {
  if (codeOf(error) === 'ENOTDIR') return 'it is not a folder';
  if (isAbsent(error)) return 'there is no such folder';
  return isDenied(error) ? 'no permission to read it' : 'it cannot be opened';
}
