import type { ListOptions } from '@mcp-resources/model-tools';
import { mendItems } from '@mcp-resources/protocol/wire';
import type { Awaitable } from '../../base/awaitable.ts';
import { HandlerError, outcomeOf } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { CacheHint } from '../../base/options.ts';
import type { Mentions } from '../../dispatch/handler-context.ts';
import type { Answer, Method } from '../../dispatch/methods.ts';
import { withDeadline } from '../../dispatch/nested-request.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { ListName } from '../delegation/delegate.ts';
import { type Allowed, type DelegateServices, LISTS } from '../delegation/delegates.ts';
import { forward } from '../delegation/forward.ts';
import type { Catalog, Place, Registered } from './catalog.ts';
import {
  badCursor,
  type Cursor,
  type DelegateCursor,
  type EntryCursor,
  type Offset,
  readCursor,
  writeCursor,
} from './cursor.ts';
import type { ListSource, Outages } from './outages.ts';

/** The key in a list's `_meta` that names the sources whose part is missing. */
export const FAILED_SOURCES = 'mcp-resources/failed';

/** How long a source without a `timeoutMs` may keep the others waiting, where requests have no deadline. */
const SOURCE_MS = 10_000;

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
  expand?(entry: Entry, page: Page, offset?: Offset): Awaitable<Share<Item>> | undefined;
}

/** The server's settings for all lists. */
export interface Paging extends DelegateServices {
  readonly pageSize: number;
  /** How a list may be cached at present. */
  cache(): CacheHint | undefined;
  readonly outages: Outages;
}

/** One page of a list, while its sources fill it. */
class Page {
  readonly list: ListName;
  readonly request: McpRequest;
  items: unknown[] = [];
  /** How long a source may take to answer. One that has the list to itself delays no other. */
  readonly sourceMs: number | undefined;
  _meta: JsonObject | undefined;
  cache: CacheHint | undefined;
  readonly #paging: Paging;
  readonly #failures: { name: string; error: unknown }[] = [];
  readonly #startedAt = performance.now();

  constructor(list: ListName, request: McpRequest, paging: Paging, isShared: boolean) {
    const { requestMs } = paging.timeouts;
    this.list = list;
    this.request = request;
    this.#paging = paging;
    if (isShared) this.sourceMs = Number.isFinite(requestMs) ? requestMs / 2 : SOURCE_MS;
  }

  get room(): number {
    return this.#paging.pageSize - this.items.length;
  }

  /** After a source has hung, the page ends, so that several cannot outlast the client's patience. */
  get isOverdue(): boolean {
    const elapsed = performance.now() - this.#startedAt;
    return this.#failures.length > 0 && elapsed > (this.sourceMs ?? SOURCE_MS) / 2;
  }

  /** What `ask` gives, or nothing if the source fails. `ask` is then run again until the source is back. */
  async from<T>(
    source: ListSource,
    ask: (request: McpRequest) => Promise<T>,
  ): Promise<T | undefined> {
    try {
      return await ask(this.request);
    } catch (error) {
      // A bad cursor or a missing scope is for the caller to mend.
      if (this.request.isAborted || ['invalid', 'denied'].includes(outcomeOf(error))) throw error;
      this.#failures.push({ name: source.name, error });
      this.#paging.outages.add(this.list, source, this.request, ask);
      return undefined;
    }
  }

  async finish(isFirst: boolean, next: Cursor | undefined): Promise<Answer> {
    const { list, items } = this;
    const { secrets, report } = this.#paging;
    const [first] = this.#failures;
    // With no rest to give, an empty list would pass for the truth.
    if (first && isFirst && !next && items.length === 0) throw first.error;
    for (const { error } of this.#failures) report(error);
    const failed = [...new Set(this.#failures.map(({ name }) => name))];
    const _meta = first ? { ...this._meta, [FAILED_SOURCES]: failed } : this._meta;
    const nextCursor = next && (await writeCursor(list, next, secrets));
    const result = { [list]: items, ...(nextCursor && { nextCursor }), ...(_meta && { _meta }) };
    return { result, cache: first ? undefined : this.cache };
  }
}

/** The method that lists a catalog and then the delegates, with only what the caller may see. */
export function listMethod<Item, Entry extends Pageable<Item>>(
  list: ListName,
  catalog: Catalog<Entry>,
  paging: Paging,
  refine?: (request: McpRequest, wanted?: ListOptions) => Refinements<Item, Entry>,
): Method<{ cursor?: string }, McpRequest> {
  const { delegates, secrets } = paging;
  return {
    cacheable: true,
    async run(params, request, wanted) {
      const start = params.cursor ? await readCursor(list, params.cursor, secrets) : undefined;
      const hasDelegates = delegates.all.size > 0;
      const page = new Page(list, request, paging, catalog.size > 1 || hasDelegates);
      if (start && 'rank' in start)
        return page.finish(false, await fillFromDelegates(page, params, paging, start));

      const cache = paging.cache();
      page.cache = hasDelegates ? { ttlMs: cache?.ttlMs ?? 0 } : cache;
      const next = await fill(page, catalog, start, refine?.(request, wanted));
      // Not the delegates' items, since another server knows its URIs only as it spelt them.
      if (!request.nested) page.items = mendItems(list, page.items, paging.report);
      return page.finish(!start, next ?? (await fillFromDelegates(page, params, paging)));
    },
  };
}

/** Adds a catalog's entries to a page. Gives where to go on, if they do not all fit. */
async function fill<Item, Entry extends Pageable<Item>>(
  page: Page,
  catalog: Catalog<Entry>,
  start: EntryCursor | undefined,
  { shows, expand }: Refinements<Item, Entry> = {},
): Promise<Cursor | undefined> {
  const { auth } = page.request;
  const named = start && catalog.locate(start.key, start.generation);
  // A made-up cursor must not reveal that a hidden entry exists.
  if (start && (!named || (await named.entry.visibleTo?.(auth)) === false)) throw badCursor();
  const rank = named ? named.rank + (start.offset ? 0 : 1) : 0;

  let last: Place<Entry> | undefined;
  for (let place = catalog.from(rank); place; place = catalog.from(place.rank + 1)) {
    const { entry, generation } = place;
    if (entry.visibleTo && !(await entry.visibleTo(auth))) continue;
    if (shows && !(await shows(entry))) continue;
    // Only now is it known that more follows, so hidden entries never cause an empty last page.
    if (last && (page.room <= 0 || page.isOverdue))
      return { key: last.entry.key, generation: last.generation };
    last = place;

    const expansion = expand?.(entry, page, place.rank === rank ? start?.offset : undefined);
    const { items, next }: Share<Item> = expansion ? await expansion : { items: [entry.listing] };
    for (const item of items) page.items.push(item);
    if (next) return { key: entry.key, generation, offset: next };
  }
  return undefined;
}

/** Adds the delegates' items to a page, apart from those whose names are an entry's. */
async function fillFromDelegates(
  page: Page,
  params: { cursor?: string },
  { delegates, mentions }: Paging,
  start?: DelegateCursor,
): Promise<Cursor | undefined> {
  const { list } = page;
  const isShown = (item: JsonObject) => delegates.mayServe(list, String(item[LISTS[list].key]));
  for await (const allowed of delegates.allowedTo(page.request, start?.rank)) {
    const { rank } = allowed.mounted;
    const offset = rank === start?.rank ? start.offset : { cursor: undefined };
    if (page.isOverdue) return { rank, offset };
    const answer = await fetchPage(allowed, { ...params, cursor: offset.cursor }, page, mentions);
    if (!answer) continue;

    const { [list]: given, nextCursor, _meta } = answer.result as JsonObject;
    page.cache = { ttlMs: Math.min(page.cache?.ttlMs ?? Infinity, answer.cache?.ttlMs ?? 0) };
    if (_meta) page._meta = { ...page._meta, ..._meta };
    const theirs = given as JsonObject[];
    const shown = theirs.filter(isShown);
    const { served = 0 } = offset;
    const end = served + page.room;
    for (const item of shown.slice(served, end)) page.items.push(item);
    if (end < shown.length) return { rank, offset: { ...offset, served: end } };
    const isSecret = theirs.at(-1) !== shown.at(-1);
    if (nextCursor) return { rank, offset: { cursor: String(nextCursor), isSecret } };
  }
  return undefined;
}

function fetchPage(allowed: Allowed, params: JsonObject, page: Page, mentions: Mentions) {
  const { list, sourceMs } = page;
  const { method } = LISTS[list];
  const { rank, owner } = allowed.mounted;
  const name = `Mounted server ${rank}`;
  const isRemoved = () => allowed.mounted.isOver;
  return page.from({ id: name, name, visibleTo: owner?.visibleTo, isRemoved }, async (parent) => {
    const asked = { method, params, nested: parent.nested };
    const answer = await withDeadline(parent, sourceMs, (own) =>
      forward(allowed, asked, own, mentions),
    );
    if (!answer || Array.isArray((answer.result as JsonObject)[list])) return answer;
    throw new HandlerError(`A delegate must answer ${method} with ${list}`);
  });
}
