import { MOST_DESCRIPTION, MOST_NAME } from './frontmatter.ts';
import { cursorAt, SKILL_FILE, uriOf } from './paths.ts';
import type { Place } from './place.ts';

export interface Description {
  readonly uri: string;
  readonly name: string;
  readonly description?: string;
  readonly mimeType: string | undefined;
  readonly size?: number | undefined;
}

/** A file or folder as a resource. A `SKILL.md` has its skill's name and description. */
export async function describe(place: Place): Promise<Description> {
  const { name, parent, entry } = place;
  const uri = uriOf(place.path);
  if (entry.isFolder) return { uri, name, mimeType: 'inode/directory' };
  const file = { uri, name, mimeType: place.facts?.mimeType, size: place.facts?.size };
  if (name !== SKILL_FILE || !parent) return file;
  const fields = await parent.frontmatter();
  const description = textOf(fields?.description, MOST_DESCRIPTION);
  return { ...file, name: textOf(fields?.name, MOST_NAME) ?? parent.name, description };
}

function textOf(value: unknown, most: number): string | undefined {
  if (typeof value !== 'string' || value.trim() === '') return undefined;
  const characters = [...value];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : value;
}

/** Even with a large skill past it, a page stays under the 10 MiB that clients take on stdio. */
const MOST_CHARACTERS = 1_000_000;

/** Takes items, each with its path, until the page is full. The cursor names the last one taken. */
export async function pageOf<Item>(
  source: AsyncIterable<readonly [path: string, item: Item]>,
  limit: number,
): Promise<{ items: Item[]; nextCursor?: string }> {
  const items: Item[] = [];
  let characters = 0;
  let last = '';
  for await (const [path, item] of source) {
    if (items.length === limit || characters > MOST_CHARACTERS) {
      return { items, nextCursor: cursorAt(last) };
    }
    items.push(item);
    characters += JSON.stringify(item).length;
    last = path;
  }
  return { items };
}
