import { MOST_BYTES } from './contents.ts';
import type { Frontmatter, Header } from './frontmatter.ts';
import { SKILL_FILE } from './paths.ts';
import type { Place } from './place.ts';

/** A skill that clients of the extension accept. */
export interface ConformingSkill {
  readonly conforms: true;
  readonly folder: Place;
  readonly frontmatter: Frontmatter;
  /** Those of nested skills too, depth first and by name. */
  readonly files: readonly { place: Place; size: number; digest: string }[];
}

/** A skill that breaks a rule of the format. A model can still use it, as ordinary resources. */
interface FaultySkill {
  readonly conforms: false;
  readonly folder: Place;
  readonly files: readonly { place: Place; size: number; digest?: string }[];
}

export type Skill = ConformingSkill | FaultySkill;

/** The extension's limit on the files of one skill. */
const MOST_FILES = 512;
/** Links can multiply folders that hold no file at all. */
const MOST_FOLDERS = 1024;
/** Enough to keep the thread pool busy, with few descriptors. */
const AT_ONCE = 8;

const CUT_SHORT =
  'has its description cut short, as YAML takes " #" for the start of a comment. Put the description in quotes.';

/** The skill in a folder that has a `SKILL.md`. What is wrong with it is reported. */
export async function skillIn(folder: Place): Promise<Skill> {
  const header = (await (await folder.skillFile())?.contents())?.header ?? {};
  const { places, excess } = await filesIn(folder);
  const files = excess ? await sizesOf(folder) : await examine(places);
  const fault = headerFault(header, folder) ?? excess ?? fileFault(files, folder);

  if (fault === undefined) {
    if (header.isCutShort) folder.report(CUT_SHORT);
    else folder.root.problems.clear(folder.hostPath);
    return { conforms: true, folder, frontmatter: header.frontmatter, files } as ConformingSkill;
  }
  folder.report(
    folder.root.isGuarded && !header.frontmatter
      ? `is left out, since allow cannot judge it: ${fault}`
      : `is left out of skills/list, though its files can be read: ${fault}`,
  );
  return { conforms: false, folder, files };
}

function headerFault({ frontmatter, fault }: Header, folder: Place): string | undefined {
  if (fault || !frontmatter) return fault ?? `${SKILL_FILE} cannot be read`;
  if (frontmatter.name === folder.name) return undefined;
  return `its name is "${frontmatter.name}", but its folder's is "${folder.name}"`;
}

function fileFault(files: FaultySkill['files'], folder: Place): string | undefined {
  const unread = files.find(({ digest }) => digest === undefined);
  if (unread) return `${unread.place.path.slice(folder.path.length + 1)} cannot be read`;
  // Where the disk ignores case, a `skill.md` has come this far.
  const isNamed = files.some(({ place }) => place.parent === folder && place.name === SKILL_FILE);
  return isNamed ? undefined : `it has no file named exactly ${SKILL_FILE}`;
}

/** Stops at the first limit that is passed, before any file is read. */
async function filesIn(top: Place): Promise<{ places: Place[]; excess?: string }> {
  const places: Place[] = [];
  let folders = 1;
  let bytes = 0;
  for await (const place of under(top, () => true)) {
    if (place.entry.isFolder) folders++;
    else if (place.facts) {
      places.push(place);
      bytes += place.facts.size;
    }
    const excess =
      (folders > MOST_FOLDERS && `it has more than ${MOST_FOLDERS} folders`) ||
      (places.length > MOST_FILES && `it has more than ${MOST_FILES} files`) ||
      (bytes > MOST_BYTES && `its files have more than ${MOST_BYTES} bytes`);
    if (excess) return { places, excess };
  }
  return { places };
}

/** The files of a skill past a limit. None is read, and no linked folder entered. */
async function sizesOf(top: Place): Promise<FaultySkill['files']> {
  const files = [];
  for await (const place of under(top, ({ isLink }) => !isLink)) {
    if (place.facts) files.push({ place, size: place.facts.size });
  }
  return files;
}

async function* under(folder: Place, enters: (folder: Place) => boolean): AsyncGenerator<Place> {
  for (const place of await folder.children()) {
    yield place;
    if (place.entry.isFolder && enters(place)) yield* under(place, enters);
  }
}

/** A file that cannot be read has no digest, and one that has just gone is dropped. */
async function examine(places: readonly Place[]): Promise<FaultySkill['files']> {
  for (let start = 0; start < places.length; start += AT_ONCE) {
    await Promise.all(places.slice(start, start + AT_ONCE).map((place) => place.contents()));
  }
  const files = [];
  for (const place of places) {
    const found = (await place.contents()) ?? place.entry.describe();
    if (found) files.push({ place, ...found });
  }
  return files;
}
