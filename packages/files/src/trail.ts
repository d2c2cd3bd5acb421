import { lstatSync, readlinkSync } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { codeOf, skipUnreachable } from './faults.ts';
import type { FolderReader } from './folder-reader.ts';
import { namesOf, pathWithin } from './paths.ts';

// Linux gives up on a path after as many.
const MOST_LINKS = 40;

interface Found {
  readonly hostPath: string;
  readonly isFolder?: boolean;
  readonly linkTarget?: string;
}

/**
 * The places inside the root that following a path passes, through any links, up to the first
 * that is missing. What the path names can change only when one of these does.
 *
 * @param enter Is awaited for each folder on the way, before anything in it is looked at.
 */
export async function trailOf(
  root: string,
  path: string,
  folders: FolderReader,
  enter: (folder: string) => Promise<void>,
): Promise<string[]> {
  const trail = [''];
  let links = 0;

  /** Gives the folder that a name leads to, if it leads to one. */
  async function step(folder: string, name: string): Promise<string | undefined> {
    const { hostPath, isFolder, linkTarget } = await lookInAnyForm(folder, name, folders);
    const place = pathWithin(root, hostPath);
    if (place) trail.push(place);
    if (place && isFolder) await enter(place);
    if (isFolder) return hostPath;
    if (linkTarget === undefined || ++links > MOST_LINKS) return undefined;
    const start = parse(linkTarget).root;
    let reached: string | undefined = start || folder;
    for (const next of linkTarget.slice(start.length).split(sep)) {
      reached &&= await step(reached, next);
    }
    return reached;
  }

  await enter('');
  let folder: string | undefined = root;
  for (const name of namesOf(path) ?? []) {
    // A link may lead outside, but a client's names are never looked up there.
    if (folder === undefined || pathWithin(root, folder) === undefined) break;
    folder = await step(folder, name);
  }
  return trail;
}

async function lookInAnyForm(folder: string, name: string, folders: FolderReader): Promise<Found> {
  const hostPath = join(folder, name);
  const found = look(hostPath);
  const composed = name.normalize('NFC');
  if (found || composed === name.normalize('NFD')) return found ?? { hostPath };
  const dirents = await folders.read(folder).catch(skipUnreachable);
  const other = dirents?.find((dirent) => dirent.name.normalize('NFC') === composed);
  return (other && look(join(folder, other.name))) || { hostPath };
}

/** Synchronous, because only then does a missing file cost no error. */
function look(hostPath: string): Found | undefined {
  try {
    const stats = lstatSync(hostPath, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return { hostPath, linkTarget: readlinkSync(hostPath) };
    return stats && { hostPath, isFolder: stats.isDirectory() };
  } catch (error) {
    // A link that has just been replaced gives EINVAL, and an event.
    return codeOf(error) === 'EINVAL' ? undefined : skipUnreachable(error);
  }
}
