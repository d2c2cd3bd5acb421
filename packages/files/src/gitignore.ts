import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { markedEncoding } from './encodings.ts';
import { isAbsent, isDenied } from './faults.ts';

export const GITIGNORE = '.gitignore';

// Git's own default on each platform's usual file system.
const OPTIONS = { ignorecase: process.platform === 'darwin' || process.platform === 'win32' };

/** One `.gitignore` file. Cutting `offset` characters off a path makes it relative to that file. */
interface Layer {
  readonly offset: number;
  readonly patterns: Ignore;
}

/** The `.gitignore` files that hold in a folder, innermost first. */
export type IgnoreRules = readonly Layer[];

/** Whether the rules of a folder ignore one of its entries. */
export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const layer of rules) {
    const { ignored, unignored } = layer.patterns.test(relativeTo(layer, path, isFolder));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The rules inside a folder that the `outer` rules do not ignore, given its own `.gitignore`. */
export function rulesInside(folder: string, outer: IgnoreRules, text?: string): IgnoreRules {
  const inherited = outer.map((layer) => readmit(layer, folder));
  if (text === undefined) return inherited;
  const offset = folder === '' ? 0 : folder.normalize().length + 1;
  // A lone CR ends lines only where nothing else does: `Icon\r` is a real name on macOS.
  const lines = text.includes('\n') ? text : text.replaceAll('\r', '\n');
  return [{ offset, patterns: ignore(OPTIONS).add(lines.normalize()) }, ...inherited];
}

/** Where an inner file overruled this one about a folder, it must not hide all that is inside. */
function readmit(layer: Layer, folder: string): Layer {
  const relative = relativeTo(layer, folder, true);
  if (!layer.patterns.test(relative).ignored) return layer;
  const anyFolderThatDeep = relative.replace(/[^/]+/g, '*');
  return { ...layer, patterns: ignore(OPTIONS).add(layer.patterns).add(`!/${anyFolderThatDeep}`) };
}

function relativeTo({ offset }: Layer, path: string, isFolder: boolean): string {
  return path.normalize().slice(offset) + (isFolder ? '/' : '');
}

/** Synchronous, because the watcher must be told at once whether to enter a folder. */
export function readGitignore(root: string, folder: string): string | undefined {
  const file = join(root, folder, GITIGNORE);
  try {
    // Like Git, follow no link here: it could lead outside.
    if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    // Windows PowerShell's `>` writes UTF-16.
    const bytes = readFileSync(file);
    return new TextDecoder(markedEncoding(bytes)).decode(bytes);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    // Rules that cannot be read might hide anything.
    if (isDenied(error)) return '*';
    throw error;
  }
}
