import type { ReadResourceResult } from '@mcp-resources/protocol';
import { type Awaitable, andThen } from '../awaitable.ts';
import { type Contents, toContents } from '../content.ts';
import { HandlerError, notFound } from '../errors.ts';
import type { Call } from '../requests/call.ts';
import { ResourceContext } from '../requests/handler-context.ts';
import type { ResourceEntry } from './entry.ts';
import { miss } from './miss.ts';
import type { Route } from './registry.ts';

export function read({ uri }: { uri: string }, call: Call): Awaitable<ReadResourceResult> {
  const { resources, access } = call.core;
  const route = resources.route(uri);
  if (!route) return miss(uri, call);

  const { definition } = route.entry;
  return andThen(access.admit(route, call.auth), (params) => {
    call.checkNotDone();
    const { cache } = definition;
    if (cache?.scope === 'public' && access.isShadowedByRule(route, params)) call.isPersonal = true;
    const context = new ResourceContext(call, route);
    return andThen(definition.read(params as never, context), (result) => {
      call.cache = call.isPersonal ? { ttlMs: cache?.ttlMs } : cache;
      return { contents: toParts(result, route) };
    });
  });
}

function toParts(result: unknown, { uri, entry }: Route): Contents[] {
  if (result === null || result === undefined) throw notFound(uri);
  const toPart = (part: unknown) =>
    toContents(part, uri, entry.definition.mimeType) ?? refuse(entry);
  if (!Array.isArray(result)) return [toPart(result)];
  return result.length > 0 ? Array.from(result, toPart) : refuse(entry);
}

function refuse(entry: ResourceEntry): never {
  throw new HandlerError(
    `The read handler of ${entry.key} must return a string, bytes, text(), json(), blob(), a non-empty array of those, or null for not found. To send an object or a list, wrap it in json().`,
  );
}
