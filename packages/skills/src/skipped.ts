import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { SKILL_FILE } from './paths.ts';
import type { Place } from './place.ts';
import { foldersAroundSkills, PACKAGES, type Roots } from './roots.ts';

/** How many folders of a hidden one are searched for a skill. */
const MOST_SEARCHED = 200;

const REVEAL = 'To serve it, name it in reveal (in the command, --reveal).';
const CAUSES = {
  name: `its name starts with a dot. ${REVEAL}`,
  git: `Git ignores it. ${REVEAL}`,
  link: "it is a link, and only one to a skill's folder, or to a folder of skills, is followed.",
};

/** Tells the operator of the skills that are on disk but hidden, and of a root that holds none. */
export async function reportSkipped(roots: Roots): Promise<void> {
  for (const top of await roots.allTops()) {
    let isEmpty = !(await top.skillFile());
    for await (const folder of foldersAroundSkills(top)) {
      await reportIn(folder, roots);
      for (const child of await folder.children()) {
        isEmpty &&= child.root === top.root && !(await child.skillFile());
      }
    }
    if (!isEmpty) continue;
    const message = `No skill is served from ${top.hostPath}. A skill is a folder with a ${SKILL_FILE} in it.`;
    roots.problems.add(top.hostPath, message);
  }
}

async function reportIn(folder: Place, roots: Roots): Promise<void> {
  const followed = (await folder.linked()).map(({ name }) => name);
  for (const { name, cause } of await folder.entry.leftOut()) {
    if (followed.includes(name)) continue;
    const hostPath = join(folder.hostPath, name);
    const skip = (why: string) => roots.problems.add(hostPath, `${hostPath} is skipped: ${why}`);
    const target = await realpath(hostPath).catch(() => undefined);
    if (target === undefined) {
      if (cause === 'link') skip('it is a link that leads nowhere.');
    } else if (name === SKILL_FILE || (await holdsSkill(target))) {
      if (!roots.isServedByOther(target, folder.root.folder)) skip(CAUSES[cause]);
    }
  }
}

async function holdsSkill(hostPath: string): Promise<boolean> {
  const folders = [hostPath];
  for (const folder of folders) {
    for (const dirent of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (dirent.name === SKILL_FILE) return true;
      const isWanted = dirent.isDirectory() && dirent.name !== PACKAGES;
      if (isWanted && folders.length < MOST_SEARCHED) folders.push(join(folder, dirent.name));
    }
  }
  return false;
}
