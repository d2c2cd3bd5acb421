import { lstatSync, readlinkSync } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { codeOf, skipUnreachable } from './faults.ts';
import type { FolderReader } from './folder-reader.ts';
import { namesOf, pathWithin } from './paths.ts';

// Linux gives up on a path after as many.
const MOST_LINKS = 40;

/** Where following a path leads. What the path names can change only when one of its places does. */
export interface Trail {
  /** The paths inside the root that it passes, through any links, up to the first that is missing. */
  readonly places: string[];
  readonly isBroken: boolean;
}

interface Found {
  readonly hostPath: string;
  readonly isFolder?: boolean;
  readonly linkTarget?: string;
}

/**
 * Follows a client's path, with no regard to what is hidden.
 *
 * @param enter Is awaited for each folder on the way, before anything in it is looked at.
 */
export async function trailOf(
  root: string,
  path: string,
  folders: FolderReader,
  enter: (folder: string) => Promise<void>,
): Promise<Trail> {
  const places = [''];
  let isBroken = false;
  let links = 0;

  /** Gives the folder that a name leads to, if it leads to one. */
  async function step(folder: string, name: string): Promise<string | undefined> {
    const found = await lookInAnyForm(folder, name, folders);
    isBroken = !found;
    const { hostPath, isFolder, linkTarget } = found ?? { hostPath: join(folder, name) };
    const place = pathWithin(root, hostPath);
    if (place) places.push(place);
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
  return { places, isBroken };
}

async function lookInAnyForm(
  folder: string,
  name: string,
  folders: FolderReader,
): Promise<Found | undefined> {
  const found = look(join(folder, name));
  if (found || /^\p{ASCII}*$/u.test(name)) return found;
  const composed = name.normalize();
  const dirents = await folders.read(folder).catch(skipUnreachable);
  const other = dirents?.find((dirent) => dirent.name.normalize() === composed);
  return other && look(join(folder, other.name));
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
