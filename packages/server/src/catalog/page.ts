import type { Awaitable } from '../awaitable.ts';
import type { Call } from '../requests/call.ts';
import type { Catalog, Place, Registered } from './catalog.ts';
import { badCursor, type Offset, readCursor, writeCursor } from './cursor.ts';

/** What one entry adds to a page, and where it stopped if it has more. */
export interface Share<Item> {
  readonly items: readonly Item[];
  readonly next?: Offset;
}

interface Pageable<Item> extends Registered {
  readonly listing: Item;
}

interface Refinements<Item, Entry> {
  /** Can hide an entry that its own rule would show. */
  shows?(entry: Entry): Awaitable<boolean>;
  /** Gives the items that stand in place of an entry's own listing, if any do. */
  expand?(entry: Entry, room: number, offset?: Offset): Awaitable<Share<Item>> | undefined;
}

/** One page of a catalog, under the field `list`, with only what the caller may see. */
export async function page<Item, Entry extends Pageable<Item>>(
  list: string,
  catalog: Catalog<Entry>,
  cursor: string | null | undefined,
  call: Call,
  { shows, expand }: Refinements<Item, Entry> = {},
): Promise<Record<string, unknown>> {
  const { pageSize } = call.core;
  const items: Item[] = [];
  const finish = (last?: Place<Entry>, offset?: Offset) => {
    call.cache = call.core.listCache;
    const position = last && { key: last.entry.key, generation: last.generation, offset };
    return { [list]: items, ...(position && { nextCursor: writeCursor(list, position) }) };
  };

  const start = cursor ? await resume(list, catalog, cursor, call) : { rank: 0 };
  let last: Place<Entry> | undefined;
  for (let place = catalog.from(start.rank); place; place = catalog.from(place.rank + 1)) {
    const { entry } = place;
    if (entry.visibleTo && !(await entry.visibleTo(call.auth))) continue;
    if (shows && !(await shows(entry))) continue;
    // Only now is it known that more follows, so hidden entries never cause an empty last page.
    if (items.length >= pageSize) return finish(last);
    last = place;

    const offset = place.rank === start.rank ? start.offset : undefined;
    const expansion = expand?.(entry, pageSize - items.length, offset);
    if (!expansion) {
      items.push(entry.listing);
      continue;
    }
    const share = await expansion;
    for (const item of share.items) items.push(item);
    if (share.next) return finish(place, share.next);
  }
  return finish();
}

async function resume(
  list: string,
  catalog: Catalog<Registered>,
  cursor: string,
  call: Call,
): Promise<{ rank: number; offset?: Offset }> {
  const { key, generation, offset } = readCursor(list, cursor);
  const place = catalog.locate(key, generation);
  // A made-up cursor must not reveal that a hidden entry exists.
  if (!place || (await place.entry.visibleTo?.(call.auth)) === false) throw badCursor();
  return offset ? { rank: place.rank, offset } : { rank: place.rank + 1 };
}
