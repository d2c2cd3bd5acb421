import { orNothing } from '../../../base/awaitable.ts';
import { HandlerError } from '../../../base/errors.ts';
import { isObject } from '../../../base/json.ts';
import type { ResourceEntry, Values } from '../../resources/entry.ts';
import { hookOf, type SearchHit } from '../../resources/source-hooks.ts';
import { hasMiddleware } from '../parts.ts';
import { Rereading } from './rereading.ts';
import { type Hit, type Search, showHit } from './search.ts';

/** What a definition's own `search` finds, as far as the caller could read it. */
export async function* hitsInSource(
  entry: ResourceEntry,
  from: string | undefined,
  search: Search,
): AsyncGenerator<Hit> {
  const { query, prefix, request } = search;
  const { text, regex, ignoreCase, matches } = query;
  const { auth, signal } = request;
  const allows = async (values: Values) => {
    const uri = await orNothing(() => entry.uriFor(values));
    return uri !== undefined && (await judge(entry, uri, search)) !== 'hide';
  };
  const context = { cursor: from, startsWith: prefix.startsWith(entry), allows, auth, signal };
  // The source may keep this request waiting, so it gives back the room that it held.
  await request.reserve(0);
  const found = await hookOf(entry.definition, 'search')?.call(
    entry.definition,
    { text, regex, ignoreCase, matches },
    context,
  );

  let current: { uri: string; verdict: Verdict; rereading: Rereading } | undefined;
  for await (const hit of found ?? []) {
    signal.throwIfAborted();
    const uri = uriOf(entry, hit);
    if (current?.uri !== uri) {
      const verdict = await judge(entry, uri, search);
      current = { uri, verdict, rereading: new Rereading(uri, verdict !== 'other', search) };
    }
    const { line, text, cursor } = hit;
    if (current.verdict === 'hide') continue;
    if (current.verdict === 'show' && text !== undefined) {
      yield { shown: showHit(uri, line, text, query), cursor };
    } else {
      for await (const shown of current.rereading.hits(hit)) yield { shown, cursor };
    }
  }
}

/** A read may change what the source saw (`reread`), or give something else (`other`). Only that can be shown. */
type Verdict = 'show' | 'reread' | 'other' | 'hide';

async function judge(entry: ResourceEntry, uri: string, search: Search): Promise<Verdict> {
  const { prefix, fitsGlob, request, parts } = search;
  const { registry, access } = parts;
  const route = prefix.covers(uri) && fitsGlob(uri) && registry.route(uri);
  const values = route && (await orNothing(() => access.authorize(route, request.auth)));
  if (!route || !values) return 'hide';
  if (route.entry !== entry) {
    return (await access.allowsMention(entry, uri, request.auth)) ? 'other' : 'hide';
  }
  const isConverted = Object.entries(route.matched).some(
    ([name, value]) => String(values[name]) !== String(value),
  );
  if (isConverted) return 'other';
  return hasMiddleware(entry, parts) ? 'reread' : 'show';
}

function uriOf(entry: ResourceEntry, hit: SearchHit): string {
  const { uri, params } = Object(hit);
  if (typeof uri === 'string') return uri;
  if (isObject(params)) return entry.uriFor(params);
  throw new HandlerError(`Each hit in ${entry.key} must have a uri or params`);
}
