import { lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { markedEncoding } from './encodings.ts';
import { isAbsent, isDenied } from './faults.ts';

export const GITIGNORE = '.gitignore';

const FILES_KEPT = 1000;
// A second change within one tick of the file system's clock leaves the same stamp. FAT's takes 2 s.
const COARSEST_TICK_MS = 2000;

/** Every request needs the rules, so a file is read again only when it has changed. */
const kept = new Map<string, { stamp: string; text: string }>();

/** Like Git, this follows no link: it could lead outside. */
export function readGitignore(root: string, folder: string): string | undefined {
  return readRules(join(root, folder, GITIGNORE), lstatSync);
}

/** The text of one of Git's small files, or `undefined` if there is none. */
export function readRules(file: string, stat = statSync): string | undefined {
  try {
    const stats = stat(file, { throwIfNoEntry: false });
    return stats?.isFile() ? textOf(file, stats) : undefined;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    // Rules that cannot be read might hide anything.
    if (isDenied(error)) return '*';
    throw error;
  }
}

function textOf(file: string, { ino, size, mtimeMs, ctimeMs }: Stats): string {
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  const known = kept.get(file);
  if (known?.stamp === stamp) return known.text;

  const isSettled = Date.now() - ctimeMs > COARSEST_TICK_MS;
  const bytes = readFileSync(file);
  // Windows PowerShell's `>` writes UTF-16.
  const text = new TextDecoder(markedEncoding(bytes)).decode(bytes);
  if (kept.size === FILES_KEPT) kept.clear();
  if (isSettled) kept.set(file, { stamp, text });
  return text;
}
