import { cursorAt } from './paths.ts';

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
