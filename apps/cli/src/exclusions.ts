import { statSync } from 'node:fs';
import type { ServeFlags } from './flags.ts';
import { warn } from './messages.ts';
import { absolute } from './paths.ts';
import { choiceOf } from './sources/folder.ts';

/** Names each `--exclude` that matches nothing in any of the folders: a typo there leaves files exposed. */
export async function warnOfIdleExclusions(
  paths: readonly string[],
  flags: ServeFlags,
): Promise<void> {
  const { idleExclusions } = await import('@mcp-resources/files');
  const folders = paths
    .map(absolute)
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (folders.length === 0) return;
  const idle = await Promise.all(folders.map((folder) => idleExclusions(folder, choiceOf(flags))));
  for (const glob of flags.exclude ?? []) {
    if (idle.every((globs) => globs.includes(glob)))
      warn(`--exclude "${glob}" hides nothing: no name matches it.`);
  }
}
