import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { type Contents, toContents } from '../../base/content.ts';
import { HandlerError, notFound } from '../../base/errors.ts';
import type { CacheHint } from '../../base/options.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/owner.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import type { Access } from './access.ts';
import type { ResourceEntry, Values } from './entry.ts';
import type { Loaded } from './loaded.ts';
import { miss } from './miss.ts';
import type { ResourceRegistry, Route } from './registry.ts';
import { ResourceContext } from './resource-context.ts';
import { ToolRequest } from './tool-request.ts';

export type { Loaded };

/** Keeps what handlers gave, for the resources that have `memo`. */
export interface Keeper {
  /** Gives a kept result, or else that of `load`, which may run for several requests at once. */
  read(
    route: Route,
    values: Values,
    request: McpRequest,
    load: (request: McpRequest) => Awaitable<Loaded>,
  ): Awaitable<Loaded>;
}

export interface ReadParts {
  readonly registry: ResourceRegistry;
  readonly access: Access;
  readonly mentions: Mentions;
  readonly memo: Keeper;
}

/** `resources/read`: routes the URI, asks the rules, and runs the handler. */
export function readResource(
  params: { uri: string },
  request: McpRequest,
  parts: ReadParts,
): Awaitable<Answer> {
  const route = parts.registry.match(params.uri);
  if (!route) return miss(params.uri, request.auth, parts.registry);

  const { entry } = route;
  return andThen(parts.access.authorize(route, request.auth), (values) => {
    // Only now, or a slow rule would show a denied caller the resource's own deadline.
    request.limitTime(entry.timeoutMs);
    return asOwner(
      entry,
      { method: 'resources/read', params, template: entry.key },
      request,
      () => {
        const usual = () =>
          entry.memo
            ? parts.memo.read(route, values, request, (shared) =>
                load(route, values, shared, parts),
              )
            : load(route, values, request, parts);
        const context = () => new ResourceContext(request, route, parts.access, parts.mentions);
        const loaded =
          ToolRequest.wishesOf(request)?.load?.({ route, values, context, load: usual }) ?? usual();
        return andThen(loaded, ({ contents, isPersonal }) => ({
          result: { contents },
          cache: cacheOf(route, values, isPersonal, parts),
        }));
      },
    );
  });
}

function load(
  route: Route,
  values: Values,
  request: McpRequest,
  { access, mentions }: ReadParts,
): Awaitable<Loaded> {
  throwIfAborted(request);
  const context = new ResourceContext(request, route, access, mentions);
  return andThen(route.entry.definition.read(values as never, context), (result) => ({
    contents: toParts(result, route),
    isPersonal: HandlerContext.isPersonal(context),
  }));
}

/** No shared cache may hold a result in which an access rule had a say. */
function cacheOf(
  route: Route,
  values: Values,
  isPersonal: boolean,
  { registry, access }: ReadParts,
): CacheHint | undefined {
  const { cache } = route.entry.definition;
  if (cache?.scope !== 'public' || !registry.guarded) return cache;
  const isJudged =
    isPersonal || route.entry.realParams !== undefined || access.isShadowedByRule(route, values);
  return isJudged ? { ttlMs: cache.ttlMs } : cache;
}

export function toParts(result: unknown, { uri, entry }: Route): Contents[] {
  if (result === null || result === undefined) throw notFound(uri);
  const { mimeType, _meta } = entry.definition;
  const toPart = (part: unknown) => {
    const contents = toContents(part, uri, mimeType) ?? refuse(entry);
    // The host of an MCP App takes its sandbox's settings from the content, and may never list it.
    if (_meta && uri.startsWith('ui://')) contents._meta = { ..._meta, ...contents._meta };
    return contents;
  };
  if (!Array.isArray(result)) return [toPart(result)];
  return result.length > 0 ? Array.from(result, toPart) : refuse(entry);
}

function refuse(entry: ResourceEntry): never {
  throw new HandlerError(
    `The read handler of ${entry.key} must return a string, bytes, text(), json(), blob(), a non-empty array of those, or null for not found. To send an object or a list, wrap it in json().`,
  );
}
