import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { skipUnreachable } from './faults.ts';
import { Globs } from './globs.ts';
import { type DirectoryOptions, type Settings, settle } from './options.ts';
import { childOf } from './paths.ts';
import { isUnreadable, readRepository, rulesFrom } from './repository.ts';
import { Visibility } from './visibility.ts';

// The looks at a whole folder that find a mistake in its options before any client comes.

const MOST_SURVEYED = 50_000;
const BETWEEN_PAUSES = 500;
const REMEDY =
  "To do without the rules above the folder, set gitignore: 'folder' (in the command, --gitignore folder).";

/** Throws if the rules above the root leave no file to serve, as `*.log` does in a folder of logs. */
export function checkNotAllIgnored(settings: Settings): void {
  const { root, given, gitignore } = settings;
  const repository = gitignore === 'repository' ? readRepository(root) : undefined;
  if (repository && isUnreadable(repository)) {
    throw new Error(
      `Cannot serve "${given}": no permission to read its repository's ignore rules. ${REMEDY}`,
    );
  }
  if (rulesFrom(repository).length === 0 || firstFile(settings) !== undefined) return;
  const names = firstFile({ ...settings, gitignore: 'folder' })?.split('/') ?? [];
  const visibility = new Visibility(settings);
  for (let count = 1; count <= names.length; count++) {
    const rule = visibility.gitRuleFor(names.slice(0, count).join('/'), count < names.length);
    if (rule === undefined) continue;
    throw new Error(
      `Cannot serve "${given}": Git ignores every file in it, such as ${names.join('/')} by the repository's rule "${rule}". ${REMEDY}`,
    );
  }
}

/**
 * Those of the `exclude` globs that match nothing in a folder, and so may be mistyped. Of a folder
 * with over 50,000 entries it gives none. Rejects where `directory` throws for its root or options.
 */
export async function idleExclusions(
  root: string | URL,
  options: DirectoryOptions,
): Promise<string[]> {
  const { convert: _, ...rest } = options;
  const settings = settle(root, rest);
  let idle = (options.exclude ?? []).map((text) => ({ text, glob: new Globs('exclude', [text]) }));
  let count = 0;
  // One exclusion may lie inside another, so the walk heeds none.
  for (const { path, isFolder } of walk({ ...settings, exclude: new Globs('exclude', []) })) {
    idle = idle.filter(({ glob }) => !glob.names(path, isFolder, false));
    if (idle.length === 0 || ++count > MOST_SURVEYED) return [];
    if (count % BETWEEN_PAUSES === 0) await setImmediate();
  }
  return idle.map(({ text }) => text);
}

function firstFile(settings: Settings): string | undefined {
  for (const { path, isFolder, isShown } of walk(settings)) if (isShown && !isFolder) return path;
  return undefined;
}

/** The entries of every folder that is shown, hidden ones too, from the top down. It follows no link. */
function* walk(settings: Settings) {
  const visibility = new Visibility(settings);
  const folders = [''];
  for (const folder of folders) {
    for (const dirent of direntsIn(join(settings.root, folder)) ?? []) {
      const [path, isFolder] = [childOf(folder, dirent.name), dirent.isDirectory()];
      const isShown = visibility.shows(path, isFolder);
      if (isShown && isFolder) folders.push(path);
      yield { path, isFolder, isShown };
    }
  }
}

function direntsIn(hostPath: string): Dirent[] | undefined {
  try {
    return readdirSync(hostPath, { withFileTypes: true });
  } catch (error) {
    return skipUnreachable(error);
  }
}
