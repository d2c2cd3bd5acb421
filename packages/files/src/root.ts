import { accessSync, constants, opendirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, isAbsent, isDenied } from './faults.ts';
import { realPathOfSync } from './real-path.ts';

/** Where the served files are. */
export interface Location {
  /** The absolute path that the user named, with any links in it. */
  readonly given: string;
  /** The folder's real path. */
  readonly root: string;
  /** If the user named a file: its name. The root is then its folder, and nothing else is served. */
  readonly only: string | undefined;
}

export function toPath(root: string | URL): string {
  if (root instanceof URL || /^file:\/\//.test(root)) return fileURLToPath(root);
  // An unset variable must not serve the working directory.
  if (typeof root !== 'string' || root === '') {
    throw new TypeError('Name the folder to serve. The working directory is "."');
  }
  return root;
}

/** Throws unless the path leads to a folder or a file that can be read. */
export function locate(path: string): Location {
  const given = resolve(path);
  try {
    const real = realPathOfSync(given);
    const isFile = statSync(real).isFile();
    if (isFile) accessSync(real, constants.R_OK);
    else opendirSync(real).closeSync();
    return { given, ...placeOf(real, isFile) };
  } catch (cause) {
    throw new Error(`Cannot serve "${path}": ${reasonFor(cause)}`, { cause });
  }
}

/**
 * Gives the location as it is at each call, since a deploy may swap a link such as `current`. It is
 * the same object until that happens. A root that was named with no link in it never moves.
 */
export function followingRoot<Located extends Location>(first: Located): () => Located {
  const realPathIn = ({ root, only = '' }: Location) => join(root, only);
  if (realPathIn(first) === first.given) return () => first;
  let last = first;
  return () => {
    const real = leadsTo(first.given);
    if (real !== realPathIn(last)) last = { ...first, ...placeOf(real, first.only !== undefined) };
    return last;
  };
}

/** A link that leads nowhere stands for itself, and nothing is found under it. */
function leadsTo(given: string): string {
  try {
    return realPathOfSync(given);
  } catch {
    return given;
  }
}

function placeOf(real: string, isFile: boolean): Omit<Location, 'given'> {
  return isFile ? { root: dirname(real), only: basename(real) } : { root: real, only: undefined };
}

function reasonFor(error: unknown): string {
  if (codeOf(error) === 'ENOTDIR') return 'it is not a folder or a file';
  if (isAbsent(error)) return 'there is no such folder or file';
  return isDenied(error) ? 'no permission to read it' : 'it cannot be opened';
}
