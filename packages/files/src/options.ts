import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TextDecoder } from 'node:util';
import { isAbsent } from './faults.ts';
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
  /** The largest file that may be read, in bytes. Default: 10 MiB. */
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
  readonly encoding: string;
}

export function settle(root: string | URL, options: DirectoryOptions): Settings {
  const {
    include = [],
    exclude = [],
    dotfiles = false,
    gitignore = true,
    maxFileSize = 10 * 1024 * 1024,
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
  return {
    include: toGlobs('include', include),
    exclude: toGlobs('exclude', exclude),
    dotfiles: toBoolean('dotfiles', dotfiles),
    gitignore: toBoolean('gitignore', gitignore),
    maxFileSize,
    encoding: new TextDecoder(encoding).encoding,
    root: locate(root instanceof URL ? fileURLToPath(root) : root),
  };
}

function toGlobs(option: string, patterns: unknown): Globs {
  if (!Array.isArray(patterns) || patterns.some((pattern) => typeof pattern !== 'string')) {
    throw new TypeError(`${option} must be an array of globs`);
  }
  return new Globs(option, patterns);
}

function toBoolean(option: string, value: unknown): boolean {
  if (typeof value !== 'boolean') throw new TypeError(`${option} must be true or false`);
  return value;
}

function locate(root: string): string {
  // An unset variable must not serve the working directory.
  if (typeof root !== 'string' || root === '') {
    throw new TypeError('Name the folder to serve. The working directory is "."');
  }
  let real: string;
  try {
    real = realpathSync.native(resolve(root));
  } catch (cause) {
    const reason = isAbsent(cause) ? 'there is no such folder' : 'it cannot be opened';
    throw new Error(`Cannot serve "${root}": ${reason}`, { cause });
  }
  if (!statSync(real).isDirectory()) throw new Error(`Cannot serve "${root}": it is not a folder`);
  return real;
}
