import { validUri } from '@mcp-resources/protocol/wire';
import { type Awaitable, andThen, attempt } from '../../base/awaitable.ts';
import { type Contents, toContents } from '../../base/content.ts';
import { HandlerError, notFound, outcomeOf, ResourceError } from '../../base/errors.ts';
import type { CacheHint } from '../../base/options.ts';
import type { ReadContext } from '../../dispatch/context.ts';
import { HandlerContext } from '../../dispatch/handler-context.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/middleware.ts';
import { redactContents } from '../../dispatch/redact.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import type { ResourceServices } from './access.ts';
import { convertContents } from './convert.ts';
import type { ResourceEntry, Values } from './entry.ts';
import { miss } from './miss.ts';
import type { Route } from './registry.ts';

/** What a read handler gave. */
export interface Loaded {
  readonly contents: Contents[];
  /** Whether it depends on other resources, or on their rules. */
  readonly isPersonal: boolean;
}

/** A read that has passed the rules and all middleware, and has yet to run. */
export interface AllowedRead {
  readonly route: Route;
  readonly values: Values;
  readonly request: McpRequest;
  readonly closing: AbortSignal;
  context(): ReadContext;
  tenant(): string | undefined;
  /** What the handler gives, or `memo` has kept. It is not yet redacted. */
  load(): Awaitable<Loaded>;
}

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

/** The services, with all that a read takes. */
export interface ReadServices extends ResourceServices {
  readonly memo: Keeper;
}

/** `resources/read`: routes the URI, asks the rules, and gives the resource, or what `give` makes of it. */
export function readResource(
  params: { uri: string },
  request: McpRequest,
  services: ReadServices,
  give?: (read: AllowedRead) => Awaitable<Loaded>,
): Awaitable<Answer> {
  const { registry } = services;
  const route = registry.route(params.uri);
  if (!route) return miss(params.uri, request.auth, registry);
  const { uri, written } = route;
  if (written === undefined) return readRoute(route, params, request, services, give);

  // Clients pick a read's parts out by the URI that they asked for.
  const rename = ({ result, cache }: Answer): Answer => {
    const { contents } = result as Loaded;
    const renamed = contents.map((part) => (part.uri === uri ? { ...part, uri: written } : part));
    return { result: { ...result, contents: renamed }, cache };
  };
  // An error in the served spelling would tell a missing resource from a denied one.
  const hide = async (error: unknown): Promise<never> => {
    if (!(error instanceof ResourceError && error.message.startsWith(notFound(uri).message)))
      throw error;
    return miss(written, request.auth, registry, outcomeOf(error));
  };
  const read = () => andThen(readRoute(route, { ...params, uri }, request, services, give), rename);
  return attempt<Awaitable<Answer>>(read, hide) as Awaitable<Answer>;
}

function readRoute(
  route: Route,
  params: { uri: string },
  request: McpRequest,
  services: ReadServices,
  give: ((read: AllowedRead) => Awaitable<Loaded>) | undefined,
): Awaitable<Answer> {
  const { entry } = route;
  return andThen(services.access.authorize(route, request.auth), (values) => {
    // Only now, or a slow rule would show a denied caller the resource's own deadline.
    request.limitTime(entry.timeoutMs);
    const read = () =>
      entry.memo
        ? services.memo.read(route, values, request, (shared) =>
            load(route, values, shared, services),
          )
        : load(route, values, request, services);
    const run = () => {
      const loaded = !give
        ? redacted(read(), entry, request, services)
        : give({
            route,
            values,
            request,
            closing: services.closing,
            context: () => new ResourceContext(request, route, services),
            tenant: () => (services.hasTenants ? services.tenantOf(request.auth) : undefined),
            load: read,
          });
      return andThen(loaded, ({ contents, isPersonal }) => ({
        result: { contents },
        cache: cacheOf(route, values, isPersonal, services),
      }));
    };
    const target = { method: 'resources/read', params, template: entry.key, isRedacted: true };
    return asOwner(entry, target, request, run);
  });
}

function redacted(
  loading: Awaitable<Loaded>,
  { redact, definition }: ResourceEntry,
  { auth }: McpRequest,
  { closing: signal }: ReadServices,
): Awaitable<Loaded> {
  if (!redact) return loading;
  return andThen(loading, async (loaded) => {
    const { contents } = await convertContents(loaded.contents, definition.convert, { signal });
    return { contents: await redactContents(contents, redact, auth), isPersonal: true };
  });
}

/** The context of a resource's `read`. */
class ResourceContext extends HandlerContext implements ReadContext {
  readonly uri: string;
  readonly maxResponseSize: number | undefined;
  readonly uriFor: ReadContext['uriFor'];
  readonly allows: ReadContext['allows'];

  constructor(
    request: McpRequest,
    { uri, requested = uri, entry }: Route,
    { registry, access, mentions }: ReadServices,
  ) {
    super(request, mentions);
    this.uri = requested;
    this.maxResponseSize = request.maxResponseSize;
    this.uriFor = (values) => validUri(entry.uriFor(values));
    this.allows = (values) => {
      const verdict = access.allowsValues(entry, values, request.auth);
      return registry.guarded ? this.consulting(verdict) : verdict;
    };
  }
}

function load(
  route: Route,
  values: Values,
  request: McpRequest,
  services: ReadServices,
): Awaitable<Loaded> {
  throwIfAborted(request);
  const context = new ResourceContext(request, route, services);
  return andThen(route.entry.definition.read(values as never, context), (result) => ({
    contents: toParts(result, route),
    isPersonal: HandlerContext.isPersonal(context),
  }));
}

/** No shared cache may hold a result in which an access rule or `redact` had a say. */
function cacheOf(
  route: Route,
  values: Values,
  isPersonal: boolean,
  { registry, access }: ReadServices,
): CacheHint | undefined {
  const { cache } = route.entry.definition;
  if (cache?.scope !== 'public') return cache;
  const isJudged =
    isPersonal ||
    (registry.guarded && (route.entry.realParams || access.isShadowedByRule(route, values)));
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
