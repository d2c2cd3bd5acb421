import { existsSync, opendirSync, realpathSync } from 'node:fs';
import { join, normalize, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TextDecoder } from 'node:util';
import { codeOf, isAbsent, isDenied } from './faults.ts';
import { GitWarning } from './git-warning.ts';
import { Globs } from './globs.ts';
import { readRepository, rulesFrom } from './repository.ts';
import { Warnings } from './warnings.ts';

/** The options of `directory`. */
export interface DirectoryOptions {
  /** Globs. If there are any, only the files that one of them covers are served. */
  readonly include?: readonly string[];
  /** Globs for files and folders to hide. They win over `include`. */
  readonly exclude?: readonly string[];
  /** Serves files and folders whose names start with a dot. Default: `false`. */
  readonly dotfiles?: boolean;
  /**
   * Hides `.git` and whatever the folder's `.gitignore` files ignore. `'repository'` also honours
   * those above it, up to the repository's top, and `.git/info/exclude`. Default: `true`.
   */
  readonly gitignore?: boolean | 'repository';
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
  readonly gitignore: boolean | 'repository';
  readonly maxFileSize: number;
  /** Whether the user chose `maxFileSize`. The default holds only for whole reads. */
  readonly isMaxFileSizeSet: boolean;
  readonly encoding: string;
  /** Whether text keeps its byte order mark. */
  readonly keepsMark?: boolean;
  readonly warnings: Warnings;
  /** Present with `gitignore: true`. */
  readonly gitWarning: GitWarning | undefined;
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
  if (typeof gitignore !== 'boolean' && gitignore !== 'repository') {
    throw new TypeError("gitignore must be true or false, or 'repository'");
  }
  const folder = toPath(root);
  return withWarnings({
    include: toGlobs('include', include, folder),
    exclude: toGlobs('exclude', exclude, folder),
    dotfiles: toBoolean('dotfiles', dotfiles),
    gitignore,
    maxFileSize,
    isMaxFileSizeSet: options.maxFileSize !== undefined,
    encoding: new TextDecoder(encoding).encoding,
    root: locate(folder),
  });
}

function withWarnings(settings: Omit<Settings, 'warnings' | 'gitWarning'>): Settings {
  const { root, include, exclude, gitignore } = settings;
  const warnings = new Warnings();
  for (const message of [...include.warnings, ...exclude.warnings]) warnings.add(message);
  if (gitignore === 'repository' && !rulesFrom(readRepository(root))) {
    warnings.add(`Git ignores all of "${root}", so with gitignore: 'repository' it looks empty.`);
  }
  const gitWarning = gitignore === true ? new GitWarning(root, warnings) : undefined;
  return { ...settings, warnings, gitWarning };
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

export function toPath(root: string | URL): string {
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
