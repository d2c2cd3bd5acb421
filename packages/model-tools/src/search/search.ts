import { addressOf, type Prefix } from '../prefix.ts';
import type { CallerView, Found, ListName, SearchOptions, SearchQuery, Source } from '../view.ts';
import type { Glob } from './glob.ts';
import type { Omissions } from './omissions.ts';

export interface SearchInput {
  readonly query: string;
  readonly mode?: 'lines' | 'files' | 'ranked';
  readonly regex?: boolean;
  readonly context?: number;
  readonly prefix?: string;
  readonly glob?: string;
  readonly cursor?: string;
}

/** What one call of `search_resources` looks in. */
export interface Search {
  readonly view: CallerView;
  readonly prefix: Prefix;
  readonly glob: Glob | undefined;
  /** The sources that the prefix reaches. */
  readonly sources: readonly Source[];
  readonly omissions: Omissions;
  readonly maxChars: number;
}

/** What a mode gives: the blocks of its result, and the resources that they show. */
export interface Answer {
  readonly blocks: readonly string[];
  readonly uris: readonly string[];
}

/** One of the places that a search looks in: the names in a list, or a source. */
export interface Stage {
  /** The list's name or the source's template. Cursors hold it. */
  readonly key: string;
  readonly source?: Source;
}

/** What a stage is asked for. */
export interface Asking extends Pick<SearchOptions, 'detail' | 'signal'> {
  readonly query: SearchQuery;
  readonly cursor?: string | undefined;
}

/** The names first, and then each source. */
export function stagesOf({ sources }: Search): Stage[] {
  return [
    { key: 'resourceTemplates' },
    { key: 'resources' },
    ...sources
      .filter(({ searches }) => searches)
      .map((source) => ({ key: source.template, source })),
  ];
}

/** What one stage finds, in the same order each time. */
export function foundIn(
  { key, source }: Stage,
  asking: Asking,
  search: Search,
): AsyncIterable<Found> {
  if (!source) return foundInList(key as ListName, asking, search);
  const { view, prefix, glob, omissions } = search;
  const { query, cursor, detail, signal } = asking;
  return view.search(key, query, {
    cursor,
    detail,
    signal,
    startsWith: prefix.startsWith(key),
    glob: glob?.nameBelow([key, ...prefix.starts]),
    wants: (uri) => isWanted(uri, search),
    failed: (message) => omissions.failed(source, message),
  });
}

/** What a list shows whose name, title or description matches. */
async function* foundInList(
  list: ListName,
  { query, cursor: from, detail, signal }: Asking,
  search: Search,
): AsyncGenerator<Found> {
  const { view, prefix, glob, sources, omissions } = search;
  // For a ranking, a source that takes no patterns is asked word by word.
  const asked = detail === 'tally' ? { regex: false } : query;
  const listed = sources.filter((source) => !(source.lists && answers(source, asked)));
  const templates = new Set(listed.map(({ template }) => template));
  const all = new Set(sources.map(({ template }) => template));
  const wants = (template: string) =>
    all.has(template) ? templates.has(template) : prefix.meets(template);

  let cursor = from;
  do {
    signal.throwIfAborted();
    const page = await view.list(list, { ...prefix.listOptions, cursor, wants });
    for (const name of page.failed) omissions.notListed(name);
    for (const item of page.items) {
      const uri = addressOf(item);
      const words = [item.name, item.title, item.description].filter((text) => text !== undefined);
      if (words.some(query.matches) && prefix.shows(item) && (glob?.fits(uri) ?? true)) {
        yield { uri, hits: [{ text: words.join(' — ') }], cursor };
      }
    }
    cursor = page.nextCursor;
  } while (cursor);
}

/** Whether a source is asked such a query itself. It then answers for its names too. */
export function answers({ takes }: Source, { regex }: Pick<SearchQuery, 'regex'>): boolean {
  return regex ? takes === 'patterns' : takes !== 'none';
}

function isWanted(uri: string, { prefix, glob }: Search): boolean {
  return prefix.covers(uri) && (glob?.fits(uri) ?? true);
}
