import { join, sep } from 'node:path';
import { type Folder, type FolderEntry, openFolder } from '@mcp-resources/files';
import { ContentsCache } from './contents.ts';
import type { SkillsOptions } from './options.ts';
import { SKILL_FILE } from './paths.ts';
import { Place, type Root } from './place.ts';
import { Problems } from './problems.ts';

/** Installed packages are no part of a skill, and would take it far past the extension's limits. */
export const PACKAGES = 'node_modules';

/** The folders that hold the skills, and what outlives a request. */
export class Roots {
  readonly problems = new Problems();
  readonly #contents = new ContentsCache();
  readonly #isGuarded: boolean;
  readonly #roots: readonly Root[];

  constructor(roots: readonly (string | URL)[], options: SkillsOptions) {
    if (roots.length === 0) throw new TypeError('Name at least one folder of skills');
    const { allow, exclude = [], reveal, gitignore, poll } = options;
    // Anything but an array is passed on as it is, to be refused.
    const excluded = Array.isArray(exclude) ? [...exclude, `**/${PACKAGES}/`] : exclude;
    this.#isGuarded = allow !== undefined;
    this.#roots = roots.map((root) => {
      const folder = openFolder(root, { exclude: excluded, reveal, gitignore, poll });
      return { ...this.#rootAt(folder), follow: this.#follower(folder) };
    });
  }

  /** A fresh look at each root that was named. One that is itself a skill stands under its own name. */
  tops(): Promise<Place[]> {
    return Promise.all(
      this.#roots.map(async (root) => {
        const top = root.folder.top();
        return new Place(root, top, (await isSkill(top)) ? root.folder.name : '');
      }),
    );
  }

  /** The same, and the top of each folder that is linked into them. */
  async allTops(): Promise<Place[]> {
    const tops = await this.tops();
    for (const top of [...tops]) {
      for await (const folder of foldersAroundSkills(top)) tops.push(...(await folder.linked()));
    }
    return tops;
  }

  /** Whether a real path lies in another named root, which then serves it under its own rules. */
  isServedByOther(path: string, than: Folder): boolean {
    return this.#roots.some(
      ({ folder }) => folder !== than && join(path, sep).startsWith(join(folder.path, sep)),
    );
  }

  #rootAt(folder: Folder): Root {
    const { problems } = this;
    return { folder, problems, contents: this.#contents, isGuarded: this.#isGuarded };
  }

  /** Installers link a skill into the folder, or a folder of skills. A link to anything else is not followed. */
  #follower(folder: Folder): Root['follow'] {
    const opened = new Map<string, Root>();
    return async (linkPath) => {
      try {
        if (!opened.has(linkPath)) opened.set(linkPath, this.#rootAt(folder.openLink(linkPath)));
      } catch {
        return undefined;
      }
      const root = opened.get(linkPath) as Root;
      if (this.isServedByOther(root.folder.path, folder)) return undefined;
      const top = root.folder.top();
      if (await isSkill(top)) return root;
      for (const child of await top.children()) if (await isSkill(child)) return root;
      return undefined;
    };
  }
}

/** The folders of one root that lie outside any skill, from this one down. */
export async function* foldersAroundSkills(place: Place): AsyncGenerator<Place> {
  if (!place.entry.isFolder || place.isLink || (await place.skillFile())) return;
  yield place;
  for (const child of await place.children()) {
    if (child.root === place.root) yield* foldersAroundSkills(child);
  }
}

async function isSkill(entry: FolderEntry): Promise<boolean> {
  return (await entry.child(SKILL_FILE))?.isFolder === false;
}
