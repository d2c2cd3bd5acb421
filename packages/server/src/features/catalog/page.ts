import type { ListOptions } from '@mcp-resources/model-tools';
import type { Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { JsonObject } from '../../base/json.ts';
import type { CacheHint } from '../../base/options.ts';
import type { Paged } from '../../base/params.ts';
import * as is from '../../base/params.ts';
import type { Method } from '../../dispatch/methods.ts';
import type { McpRequest } from '../../dispatch/request.ts';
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

export interface Refinements<Item, Entry> {
  /** Can hide an entry that its own rule would show. */
  shows?(entry: Entry): Awaitable<boolean>;
  /** Gives the items that stand in place of an entry's own listing, if any do. */
  expand?(entry: Entry, room: number, offset?: Offset): Awaitable<Share<Item>> | undefined;
}

/** The server's settings for all lists. */
export interface Paging {
  readonly pageSize: number;
  /** How a list may be cached at present. */
  cache(): CacheHint | undefined;
}

/** The method that lists a catalog in pages, under the field `list`, with only what the caller may see. */
export function listMethod<Item, Entry extends Pageable<Item>>(
  list: string,
  catalog: Catalog<Entry>,
  paging: Paging,
  refine?: (request: McpRequest, wanted?: ListOptions) => Refinements<Item, Entry>,
): Method<Paged, McpRequest> {
  return {
    check: is.paged,
    cacheable: true,
    async run({ cursor }, request, wanted) {
      const result = await page(
        list,
        catalog,
        cursor,
        request.auth,
        paging.pageSize,
        refine?.(request, wanted),
      );
      return { result, cache: paging.cache() };
    },
  };
}

async function page<Item, Entry extends Pageable<Item>>(
  list: string,
  catalog: Catalog<Entry>,
  cursor: string | null | undefined,
  auth: Auth | undefined,
  pageSize: number,
  { shows, expand }: Refinements<Item, Entry> = {},
): Promise<JsonObject> {
  const items: Item[] = [];
  const finish = (last?: Place<Entry>, offset?: Offset) => {
    const position = last && { key: last.entry.key, generation: last.generation, offset };
    return { [list]: items, ...(position && { nextCursor: writeCursor(list, position) }) };
  };

  const start = cursor ? await resume(list, catalog, cursor, auth) : { rank: 0 };
  let last: Place<Entry> | undefined;
  for (let place = catalog.from(start.rank); place; place = catalog.from(place.rank + 1)) {
    const { entry } = place;
    if (entry.visibleTo && !(await entry.visibleTo(auth))) continue;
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
  auth: Auth | undefined,
): Promise<{ rank: number; offset?: Offset }> {
  const { key, generation, offset } = readCursor(list, cursor);
  const place = catalog.locate(key, generation);
  // A made-up cursor must not reveal that a hidden entry exists.
  if (!place || (await place.entry.visibleTo?.(auth)) === false) throw badCursor();
  return offset ? { rank: place.rank, offset } : { rank: place.rank + 1 };
}
