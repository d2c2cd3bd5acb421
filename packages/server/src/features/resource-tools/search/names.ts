import { hookOf } from '../../resources/source-hooks.ts';
import type { Wishes } from '../../resources/tool-request.ts';
import { addressOf, type ListName, listAt } from '../nested-list.ts';
import { hasMiddleware } from '../parts.ts';
import { type Hit, type Search, showHit } from './search.ts';

/** What a list shows whose name, title or description matches. */
export async function* hitsInList(
  list: ListName,
  from: string | undefined,
  { query, prefix, fitsGlob, request, parts }: Search,
): AsyncGenerator<Hit> {
  const wishes: Wishes = {
    // A source that searches knows its own names, but only a list shows what middleware makes of them.
    lists: (entry) =>
      prefix.meets(entry.key) &&
      (!entry.definition.list ||
        !hookOf(entry.definition, 'search') ||
        hasMiddleware(entry, parts)),
    startsWith: (entry) => prefix.startsWith(entry),
  };
  let cursor = from;
  do {
    request.signal.throwIfAborted();
    const { items, nextCursor } = await listAt(list, cursor, wishes, request, parts);
    for (const item of items) {
      const address = addressOf(item);
      const words = [item.name, item.title, item.description].filter((text) => text !== undefined);
      if (words.some(query.matches) && prefix.shows(item) && fitsGlob(address)) {
        yield { shown: showHit(address, undefined, words.join(' — '), query), cursor };
      }
    }
    cursor = nextCursor;
  } while (cursor);
}
