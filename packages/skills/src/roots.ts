import { type Folder, openFolder } from '@mcp-resources/files';
import { ContentsCache } from './contents.ts';
import type { SkillsOptions } from './options.ts';
import { SKILL_FILE } from './paths.ts';
import { Place, type Root } from './place.ts';
import { Problems } from './problems.ts';

/** The folders that hold the skills, and what outlives a request. */
export class Roots {
  readonly problems = new Problems();
  readonly folders: readonly Folder[];
  readonly #roots: readonly Root[];

  constructor(roots: readonly (string | URL)[], { exclude, gitignore }: SkillsOptions) {
    if (roots.length === 0) throw new TypeError('Name at least one folder of skills');
    this.folders = roots.map((root) => openFolder(root, { exclude, gitignore }));
    this.#roots = this.folders.map((folder) => ({
      folder,
      contents: new ContentsCache(),
      problems: this.problems,
    }));
  }

  /** A fresh look at each root. One that is itself a skill stands under its own name. */
  tops(): Promise<Place[]> {
    return Promise.all(
      this.#roots.map(async (root) => {
        const top = root.folder.top();
        const isSkill = (await top.child(SKILL_FILE))?.isFolder === false;
        return new Place(root, top, isSkill ? root.folder.name : '');
      }),
    );
  }
}
