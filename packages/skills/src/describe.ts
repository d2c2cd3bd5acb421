import type { Catalog } from './catalog.ts';
import { SKILL_FILE, uriOf } from './paths.ts';
import type { Place } from './place.ts';

export interface Description {
  readonly uri: string;
  readonly name: string;
  readonly description?: string;
  readonly mimeType: string | undefined;
  readonly size?: number | undefined;
}

/** A file or folder as a resource. A `SKILL.md` has its skill's name and description. */
export async function describe(place: Place, catalog: Catalog): Promise<Description> {
  const { name, parent, entry } = place;
  const uri = uriOf(place.path);
  if (entry.isFolder) return { uri, name, mimeType: 'inode/directory' };
  const file = { uri, name, mimeType: place.facts?.mimeType, size: place.facts?.size };
  const skill = name === SKILL_FILE && parent && (await catalog.skillAt(parent));
  if (!skill) return file;
  return { ...file, name: skill.frontmatter.name, description: skill.frontmatter.description };
}
