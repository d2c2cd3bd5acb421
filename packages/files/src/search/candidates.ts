import { opendir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { SearchQuery } from '@mcp-resources/server';
import { skipUnreachable } from '../faults.ts';
import type { Settings } from '../options.ts';
import { childOf, leadsTo, parentOf } from '../paths.ts';
import type { Entry, Tree } from '../tree.ts';
import { argumentsFor, ripgrep } from './ripgrep.ts';

/** Paths that ripgrep found. Nothing has yet checked that they are served. */
export interface Candidates {
  readonly byName: ReadonlySet<string>;
  readonly byContent: ReadonlySet<string>;
}

/** How many entries near the top are looked at for some to skip, such as `node_modules`. */
const MOST_LOOKED_AT = 3000;
/** Windows takes 32,767 characters for a whole command. */
const MOST_GLOB_LENGTH = 20_000;
const NEEDS_NO_ESCAPE = /^[\p{L}\p{N}_.@+/-]+$/u;

/** The files from `start` on whose paths or contents match. */
export async function findCandidates(
  tree: Tree,
  settings: Settings,
  query: SearchQuery,
  start: string,
  signal: AbortSignal,
): Promise<Candidates> {
  const byName = new Set<string>();
  const byContent = new Set<string>();
  const folder = await tree.find(parentOf(start));
  const skipped =
    folder?.isFolder && (await globsToSkip(tree, folder, start).catch(skipUnreachable));
  if (!folder || !skipped) return { byName, byContent };

  // Ripgrep's own idea of what to ignore is off, as it differs from ours.
  const walk = ['--no-ignore', '--hidden', ...skipped.map((glob) => `--glob=!${glob}`)];
  if (settings.hidesAllDotNames) walk.push('--glob=!.*');
  const eachPath = async (args: readonly string[], take: (path: string) => unknown) => {
    let rest = '';
    const run = { signal, cwd: tree.hostPath(folder) };
    for await (const piece of ripgrep([...walk, ...args, '.'], 'utf8', run)) {
      const paths = (rest + piece).replaceAll(sep, '/').split('\0');
      rest = paths.pop() ?? '';
      for (const path of paths) take(childOf(folder.path, path.slice('./'.length)));
    }
  };
  const inContents = ['--files-with-matches', ...argumentsFor(query, settings.encoding)];
  await Promise.all([
    eachPath(inContents, (path) => byContent.add(path)),
    eachPath(['--files', '--threads=1'], (path) => query.matches(path) && byName.add(path)),
  ]);
  return { byName, byContent };
}

/** Globs for entries that can give no hit. They only save time, so they need not be complete. */
async function globsToSkip(tree: Tree, top: Entry, start: string): Promise<string[]> {
  const globs: string[] = [];
  let length = 0;
  let lookedAt = 0;
  const folders = [''];
  for (const folder of folders) {
    const opening = opendir(join(tree.hostPath(top), folder), { bufferSize: 256 });
    const dirents = await (folder === '' ? opening : opening.catch(skipUnreachable));
    for await (const dirent of dirents ?? []) {
      if (++lookedAt > MOST_LOOKED_AT || length > MOST_GLOB_LENGTH) return globs;
      const path = childOf(folder, dirent.name);
      const isWanted =
        leadsTo(childOf(top.path, path), start) &&
        tree.shows(childOf(top.realPath, path), dirent.isDirectory());
      if (isWanted && dirent.isDirectory()) folders.push(path);
      if (isWanted || !NEEDS_NO_ESCAPE.test(path)) continue;
      globs.push(`/${path}`);
      length += ` --glob=!/${path}`.length;
    }
  }
  return globs;
}
