import type {
  CallerView,
  Found,
  Hit,
  SearchOptions,
  SearchQuery,
  Source,
} from '@mcp-resources/model-tools';
import { orNothing } from '../../base/awaitable.ts';
import { HandlerError } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { validUri } from '../../base/valid-uri.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { ResourceEntry, Values } from '../resources/entry.ts';
import type { ReadParts } from '../resources/read.ts';
import { hookOf, type SearchHit, takesPatterns } from '../resources/source-hooks.ts';

/** What a source that has no list is asked, in place of a query that it may not see. */
const ANYTHING: SearchQuery = { text: '', regex: false, ignoreCase: true, matches: () => true };
const MOST_HITS_A_READ = 200;

/** Under `redact` a source sees no query, since its answer would tell what the hidden text holds. */
export function queriesTakenBy({ definition, redact }: ResourceEntry): Source['takes'] {
  if (redact || !hookOf(definition, 'search')) return 'none';
  return takesPatterns(definition) ? 'patterns' : 'text';
}

/** What a definition's own `search` finds, as far as the caller could read it. */
export async function* search(
  template: string,
  query: SearchQuery,
  options: SearchOptions,
  view: CallerView,
  { auth }: McpRequest,
  { registry, access }: ReadParts,
): AsyncGenerator<Found> {
  const entry = registry.get(template);
  const hook = entry && hookOf(entry.definition, 'search');
  if (!entry || !hook || (await entry.visibleTo?.(auth)) === false) return;
  const takes = queriesTakenBy(entry);
  const isAsked = takes === 'patterns' || (takes === 'text' && !query.regex);
  if (!isAsked && entry.definition.list) return yield* listed(template, options, view);

  /** The source's own text counts only where a read would give it: not under converted values. */
  const judge = async (uri: string): Promise<'show' | 'read' | 'hide'> => {
    const route = options.wants(uri) && registry.route(uri);
    if (!route || route.entry !== entry) return 'hide';
    const values = await orNothing(() => access.authorize(route, auth));
    if (!values) return 'hide';
    const isSame = ([name, value]: [string, unknown]) => String(values[name]) === String(value);
    return isAsked && Object.entries(route.matched).every(isSame) ? 'show' : 'read';
  };
  const allows = async (values: Values) => {
    const uri = await orNothing(() => uriOf(entry, { params: values }));
    return uri !== undefined && (await judge(uri)) !== 'hide';
  };

  const { cursor, startsWith, signal } = options;
  const { text, regex, ignoreCase, matches } = isAsked ? query : ANYTHING;
  const context = { cursor, startsWith, allows, auth, signal };
  const given = await hook.call(entry.definition, { text, regex, ignoreCase, matches }, context);

  let opened: string | undefined;
  for await (const { uri, hits, cursor } of byResource(entry, given, signal)) {
    const verdict = uri === opened ? 'hide' : await judge(uri);
    if (verdict === 'hide') continue;
    const isRead = verdict === 'read' || hits.some(({ text }) => text === undefined);
    const shown = hits.filter(
      (hit): hit is Hit => verdict === 'show' && hit.text !== undefined && !(isRead && hit.line),
    );
    if (shown.length > 0 && (await passes(uri, shown, view))) yield { uri, hits: shown, cursor };
    if (!isRead) continue;
    opened = uri;
    yield { uri, cursor };
  }
}

/** Whether middleware lets a resource's hits through, and has not led its read elsewhere. */
async function passes(uri: string, hits: readonly Hit[], view: CallerView): Promise<boolean> {
  const text = hits.map((hit) => hit.text).join('\n');
  const read = await view.tryOpen(uri, async (opened) => ({
    shown: [{ uri, mimeType: 'text/plain', text }],
    isSame: opened.uri === uri,
  }));
  return read?.isSame === true;
}

async function* listed(
  template: string,
  { cursor, startsWith, wants, signal }: SearchOptions,
  view: CallerView,
): AsyncGenerator<Found> {
  const only = { wants: (other: string) => other === template, startsWith: () => startsWith };
  do {
    signal.throwIfAborted();
    const { items, nextCursor } = await view.list('resources', { ...only, cursor });
    for (const item of items) if ('uri' in item && wants(item.uri)) yield { uri: item.uri, cursor };
    cursor = nextCursor;
  } while (cursor);
}

/** Runs of hits that have one URI and one cursor. */
async function* byResource(
  entry: ResourceEntry,
  given: Iterable<SearchHit> | AsyncIterable<SearchHit> | undefined,
  signal: AbortSignal,
) {
  let run: { uri: string; hits: Partial<Hit>[]; cursor: string | undefined } | undefined;
  for await (const hit of given ?? []) {
    signal.throwIfAborted();
    const uri = uriOf(entry, hit);
    const { line, text, cursor } = hit;
    if (run?.uri !== uri || run.cursor !== cursor || run.hits.length === MOST_HITS_A_READ) {
      if (run) yield run;
      run = { uri, hits: [], cursor };
    }
    run.hits.push({ line, text });
  }
  if (run) yield run;
}

function uriOf(entry: ResourceEntry, hit: SearchHit): string {
  const { uri, params } = Object(hit);
  if (typeof uri === 'string') return validUri(uri);
  if (isObject(params)) return validUri(entry.uriFor(params));
  throw new HandlerError(`Each hit in ${entry.key} must have a uri or params`);
}
