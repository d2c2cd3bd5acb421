import { statSync } from 'node:fs';
import type { ServeFlags } from './flags.ts';
import { warn } from './messages.ts';
import { absolute, type NamedPath } from './paths.ts';
import { choiceOf } from './sources/folder.ts';
import { sqliteArguments } from './sources/sqlite.ts';

/** Warns at the start of what would otherwise show only later, or never. */
export async function checkFolders(paths: readonly NamedPath[], flags: ServeFlags): Promise<void> {
  const databases = sqliteArguments(paths, flags);
  const files = paths.filter((path) => !databases.includes(path)).map(({ path }) => path);
  const roots = [...files, ...(flags.skills ?? [])].map(absolute);
  if (roots.length === 0) return;
  const { checkSearch, idleExclusions } = await import('@mcp-resources/files');
  // The first answer does not wait for this.
  if (flags.agent !== false) checkSearch().catch(warn);

  const folders = roots.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (!flags.exclude || folders.length === 0) return;
  // A typo in an exclusion leaves files exposed.
  const idle = await Promise.all(folders.map((folder) => idleExclusions(folder, choiceOf(flags))));
  for (const glob of flags.exclude) {
    if (idle.every((globs) => globs.includes(glob))) {
      warn(`--exclude "${glob}" hides nothing: no name matches it.`);
    }
  }
}
