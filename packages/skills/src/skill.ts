import { type Contents, MOST_BYTES } from './contents.ts';
import type { Frontmatter } from './frontmatter.ts';
import { SKILL_FILE } from './paths.ts';
import type { Place } from './place.ts';
import { Broken } from './problems.ts';

export interface SkillFile extends Contents {
  readonly place: Place;
}

export interface Skill {
  readonly folder: Place;
  readonly frontmatter: Frontmatter;
  /** Those of nested skills too, depth first and by name. */
  readonly files: readonly SkillFile[];
}

/** The extension's limit on the files of one skill. */
const MOST_FILES = 512;
/** Links can multiply folders that hold no file at all. */
const MOST_FOLDERS = 1024;
/** Enough to keep the thread pool busy, with few descriptors. */
const AT_ONCE = 8;

/** The skill in a folder, if it holds one. A broken one is reported instead. */
export async function skillIn(folder: Place): Promise<Skill | undefined> {
  const frontmatter = await frontmatterIn(folder);
  if (!frontmatter) return undefined;
  try {
    if (frontmatter.name !== folder.name) {
      throw new Broken(`its name is "${frontmatter.name}", but its folder's is "${folder.name}"`);
    }
    const files = await examine(await filesIn(folder), folder);
    folder.root.problems.clear(folder.hostPath);
    return { folder, frontmatter, files };
  } catch (error) {
    if (!(error instanceof Broken)) throw error;
    folder.leaveOut(error.message);
    return undefined;
  }
}

/** The frontmatter of a folder's `SKILL.md`, if it has one. A broken one is reported instead. */
export async function frontmatterIn(folder: Place): Promise<Frontmatter | undefined> {
  const file = await folder.skillFile();
  if (!file) return undefined;
  const frontmatter = (await file.contents())?.frontmatter ?? unreadable(file, folder);
  if (!(frontmatter instanceof Broken)) return frontmatter;
  folder.leaveOut(frontmatter.message);
  return undefined;
}

/** Stops at the first limit that is passed, before any file is read. */
async function filesIn(top: Place): Promise<Place[]> {
  const files: Place[] = [];
  let folders = 0;
  let bytes = 0;
  async function walk(folder: Place): Promise<void> {
    if (++folders > MOST_FOLDERS) throw new Broken(`it has more than ${MOST_FOLDERS} folders`);
    for (const place of await folder.children()) {
      if (place.entry.isFolder) await walk(place);
      else if (place.facts) {
        if (files.push(place) > MOST_FILES)
          throw new Broken(`it has more than ${MOST_FILES} files`);
        bytes += place.facts.size;
        if (bytes > MOST_BYTES) throw new Broken(`its files have more than ${MOST_BYTES} bytes`);
      }
    }
  }
  await walk(top);
  // Where the disk ignores case, a `skill.md` has come this far.
  if (files.some(({ parent, name }) => parent === top && name === SKILL_FILE)) return files;
  throw new Broken(`it has no file named exactly ${SKILL_FILE}`);
}

async function examine(places: readonly Place[], folder: Place): Promise<SkillFile[]> {
  const files: SkillFile[] = [];
  for (let start = 0; start < places.length; start += AT_ONCE) {
    await Promise.all(places.slice(start, start + AT_ONCE).map((place) => place.contents()));
  }
  for (const place of places) {
    const contents = await place.contents();
    if (contents) files.push({ place, ...contents });
    else if (place.entry.describe()) throw unreadable(place, folder);
  }
  return files;
}

function unreadable(file: Place, folder: Place): Broken {
  return new Broken(`${file.path.slice(folder.path.length + 1)} cannot be read`);
}
