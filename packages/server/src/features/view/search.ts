import type {
  CallerView,
  Found,
  Hit,
  SearchOptions,
  SearchQuery,
} from '@mcp-resources/model-tools';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import { validUri } from '@mcp-resources/protocol/wire';
import { type Awaitable, orNothing } from '../../base/awaitable.ts';
import { HandlerError, mask } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { ResourceServices } from '../resources/access.ts';
import type { ResourceEntry, Values } from '../resources/entry.ts';
import { hookOf, isSearched, queriesTakenBy, type SearchHit } from '../resources/source-hooks.ts';

type Run = Found & { hits: Hit[]; isBare: boolean };

/** What a source that has no list is asked, in place of a query that it may not see. */
const ANYTHING: SearchQuery = { text: '', regex: false, ignoreCase: true, matches: () => true };
const MOST_HITS_A_READ = 200;

/** What a definition's own `search` finds, as far as the caller could read it. */
export async function* search(
  template: string,
  query: SearchQuery,
  options: SearchOptions,
  view: CallerView,
  { auth }: McpRequest,
  { registry, access, dispatcher, report }: ResourceServices,
): AsyncGenerator<Found> {
  const entry = registry.get(template);
  if (!entry || !isSearched(entry.definition) || (await entry.visibleTo?.(auth)) === false) return;
  const { list, convert, mimeType } = entry.definition;
  const hook = hookOf(entry.definition, 'search');
  const takes = queriesTakenBy(entry.definition, entry.redact);
  const isAsked = takes === 'patterns' || (takes === 'text' && !query.regex);
  if (!hook || (!isAsked && list)) return yield* listed(template, options, view);

  /** The source's own text counts only where a read would give it: not under converted values. */
  const decide = async (uri: string): Promise<{ uri: string; isOwn: boolean } | undefined> => {
    const route = options.wants(uri) && registry.route(uri);
    if (!route || route.entry !== entry) return undefined;
    const values = await orNothing(() => access.authorize(route, auth));
    if (!values) return undefined;
    const isSame = ([name, value]: [string, unknown]) => String(values[name]) === String(value);
    return { uri: route.uri, isOwn: isAsked && Object.entries(route.matched).every(isSame) };
  };
  // A source asks about an instance, and then gives its hits one by one.
  let last: [uri: string, verdict: ReturnType<typeof decide>] | undefined;
  const judge = (uri: string) => {
    if (last?.[0] !== uri) last = [uri, decide(uri)];
    return last[1];
  };
  const allows = async (values: Values) => {
    const uri = await orNothing(() => uriOf(entry, { params: values }));
    return uri !== undefined && (await judge(uri)) !== undefined;
  };

  const { cursor, startsWith, glob, signal } = options;
  const hasMiddleware = dispatcher.hasMiddleware || Boolean(entry.owner?.middleware.length);
  // A count tells of lines, so middleware must see those.
  const detail =
    !isAsked || (hasMiddleware && options.detail === 'count') ? 'lines' : options.detail;
  // Most converters go by the type, and a tree may have a million URIs to make.
  const converts = (params: Values, mimeType: string) =>
    convert?.accepts({
      mimeType,
      get uri() {
        return entry.uriFor(params);
      },
    }) === true;
  const context = { cursor, startsWith, glob, detail, converts, allows, auth, signal };
  const { text, regex, ignoreCase, matches } = isAsked ? query : ANYTHING;
  const ask = () => hook.call(entry.definition, { text, regex, ignoreCase, matches }, context);
  const failed = (error: unknown) => {
    signal.throwIfAborted();
    const { message, code } = mask(error, report);
    if (code === ErrorCode.InvalidParams && cursor !== undefined) throw error;
    options.failed(message);
  };

  let opened: string | undefined;
  for await (const run of runsOf(entry, ask, hasMiddleware ? MOST_HITS_A_READ : 1, failed)) {
    signal.throwIfAborted();
    const verdict = await judge(run.uri);
    if (!verdict || verdict.uri === opened) continue;
    const { uri, isOwn } = verdict;
    const { cursor, count, tally } = run;
    const isRead = !isOwn || run.isBare || convert?.accepts({ uri, mimeType });
    const hits = run.hits.filter(({ line }) => isOwn && !(isRead && line));
    const found = isRead ? { uri, cursor, hits } : { uri, cursor, hits, count, tally };
    const isEmpty = hits.length === 0 && !found.count && !found.tally;
    if (!isEmpty && (!hasMiddleware || (await passes(found, view)))) yield found;
    if (!isRead) continue;
    opened = uri;
    yield { uri, cursor };
  }
}

/** Whether middleware lets a resource's hits through, and has not led its read elsewhere. */
async function passes({ uri, hits = [], tally }: Found, view: CallerView): Promise<boolean> {
  const text = [...hits.map((hit) => hit.text), ...(tally?.keys() ?? [])].join('\n');
  const read = await view.tryOpen(uri, async (opened) => ({
    shown: [{ uri, mimeType: 'text/plain', text }],
    isSame: opened.uri === uri,
  }));
  return read?.isSame === true;
}

async function* listed(
  template: string,
  { cursor, startsWith, wants, failed, signal }: SearchOptions,
  view: CallerView,
): AsyncGenerator<Found> {
  const only = { wants: (other: string) => other === template, startsWith: () => startsWith };
  do {
    signal.throwIfAborted();
    const page = await view.list('resources', { ...only, cursor });
    if (page.failed.length > 0) failed('Its list could not be read');
    for (const item of page.items)
      if ('uri' in item && wants(item.uri)) yield { uri: item.uri, cursor };
    cursor = page.nextCursor;
  } while (cursor);
}

/** A hook's hits, in runs of up to `longest` that have one URI and one cursor. A throw ends them. */
async function* runsOf(
  entry: ResourceEntry,
  ask: () => Awaitable<Iterable<SearchHit>> | AsyncIterable<SearchHit> | undefined,
  longest: number,
  failed: (error: unknown) => void,
): AsyncGenerator<Run> {
  let run: Run | undefined;
  try {
    for await (const hit of (await ask()) ?? []) {
      const uri = uriOf(entry, hit);
      const { line, text, column, count, tally, cursor } = hit;
      if (run && (run.uri !== uri || run.cursor !== cursor)) {
        yield run;
        run = undefined;
      }
      run ??= { uri, cursor, hits: [], isBare: false };
      if (text !== undefined) run.hits.push({ line, text, column });
      else if (count || tally) Object.assign(run, { count, tally });
      else run.isBare = true;
      if (text !== undefined && run.hits.length < longest) continue;
      yield run;
      run = undefined;
    }
  } catch (error) {
    failed(error);
  }
  if (run) yield run;
}

function uriOf(entry: ResourceEntry, hit: SearchHit): string {
  const { uri, params } = Object(hit);
  if (typeof uri === 'string') return validUri(uri);
  if (isObject(params)) return validUri(entry.uriFor(params));
  throw new HandlerError(`Each hit in ${entry.key} must have a uri or params`);
}
