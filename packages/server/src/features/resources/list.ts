import type { ListOptions } from '@mcp-resources/model-tools';
import type { Resource } from '@mcp-resources/protocol';
import { metadata } from '@mcp-resources/protocol/wire';
import { HandlerError } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { withDeadline } from '../../dispatch/nested-request.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import type { Offset, Served } from '../catalog/cursor.ts';
import type { Refinements, Share } from '../catalog/page.ts';
import type { ResourceServices } from './access.ts';
import type { ListContext, ResourceMetadata } from './definition.ts';
import { RESOURCE_FIELDS, type ResourceEntry } from './entry.ts';

// A source that gives little at a time, or little that the caller may see, makes a short page.
const MOST_FETCHES_A_PAGE = 100;
const MOST_FILLING_MS = 2000;

// Even if JSON escaped each one, these would stay under the 10 MiB that clients take on stdio.
const MOST_CHARACTERS_A_PAGE = 1_500_000;

/** What a page wants of one source. */
interface Asked extends Pick<ListContext, 'startsWith'> {
  readonly room: number;
  readonly timeoutMs: number | undefined;
}

/** What `resources/list` shows in place of the entries themselves. */
export function listResources(
  request: McpRequest,
  services: ResourceServices,
  wanted: ListOptions = {},
): Refinements<object, ResourceEntry> {
  const { registry, access } = services;
  return {
    // A fixed URI may be served, and denied, by a template.
    shows: (entry) =>
      wanted.wants?.(entry.key) !== false &&
      (!registry.guarded ||
        !!entry.definition.list ||
        access.allowsMention(entry, entry.key, request.auth)),
    expand(entry, page, offset) {
      const { key: id, definition, visibleTo, timeoutMs = page.sourceMs } = entry;
      if (!definition.list) return undefined;
      const isRemoved = () => registry.get(id) !== entry;
      const asked = { room: page.room, startsWith: wanted.startsWith?.(id) ?? {}, timeoutMs };
      return page
        .from({ id, name: definition.name, visibleTo, isRemoved }, (request) =>
          instances(entry, asked, offset, request, services),
        )
        .then((share) => share ?? { items: [] });
    },
  };
}

async function instances(
  entry: ResourceEntry,
  { room, startsWith, timeoutMs }: Asked,
  { cursor, served, isSecret }: Offset = { cursor: undefined },
  request: McpRequest,
  { registry, access }: ResourceServices,
): Promise<Share<Resource>> {
  const { auth } = request;
  let isLastShown = !isSecret;
  let lastAsked: Promise<boolean> | undefined;
  const allows: ListContext['allows'] = (values) => {
    lastAsked = access.allowsValues(entry, values, auth);
    return lastAsked;
  };
  const fillUntil = performance.now() + MOST_FILLING_MS;
  let characters = 0;
  const items: Resource[] = [];
  for (let fetches = 1; ; fetches++) {
    const context = { cursor, limit: room - items.length, auth, allows, startsWith };
    const { resources, nextCursor } = await fetchPage(entry, context, timeoutMs, request);
    let hidden = false;
    for (
      let index = served ? indexAfter(served, entry, resources) : 0;
      index < resources.length;
      index++
    ) {
      const resource = toResource(entry, resources[index]);
      isLastShown = !registry.guarded || (await access.allowsMention(entry, resource.uri, auth));
      if (!isLastShown) {
        hidden = true;
        isSecret ||= index === 0 && cursor !== undefined;
      } else if (items.length < room && characters < MOST_CHARACTERS_A_PAGE) {
        characters +=
          resource.uri.length + resource.name.length + (resource.description?.length ?? 0);
        items.push(resource);
        served = { count: (served?.count ?? 0) + 1, last: resource.uri };
      } else {
        return { items, next: { cursor, served, isSecret } };
      }
    }
    if (!nextCursor) return { items };
    // A source's cursor is likely to name the last row that it gave, or the last that it skipped.
    isSecret = !isLastShown || (await lastAsked) === false;
    const isFull = items.length === room || characters >= MOST_CHARACTERS_A_PAGE;
    // A gap left by hidden instances is filled even late, so that the page's length does not count them.
    const isLate = !hidden && performance.now() > fillUntil;
    if (isFull || isLate || nextCursor === cursor || fetches === MOST_FETCHES_A_PAGE) {
      // Otherwise it may name the row that comes next, unless the source has asked about that itself.
      if (
        !isSecret &&
        entry.allowInstance &&
        !lastAsked &&
        !items.at(-1)?.uri.endsWith(nextCursor)
      ) {
        const ahead = { ...context, cursor: nextCursor, limit: 1 };
        const [row] = (await fetchPage(entry, ahead, timeoutMs, request)).resources;
        isSecret = !!row && !(await access.allowsMention(entry, toResource(entry, row).uri, auth));
      }
      return { items, next: { cursor: nextCursor, isSecret } };
    }
    cursor = nextCursor;
    served = undefined;
  }
}

/**
 * Where to go on among a source's rows. The last URI served marks the place, wherever it has moved
 * to, since an index would count the hidden rows. If it has gone, a repeat is better than a gap.
 */
function indexAfter(
  { count, last }: Served,
  entry: ResourceEntry,
  rows: readonly unknown[],
): number {
  const expected = Math.min(count - 1, rows.length);
  for (let step = 0; step < rows.length; step++) {
    const index = (expected + step) % rows.length;
    if (toResource(entry, rows[index]).uri === last) return index + 1;
  }
  return expected;
}

async function fetchPage(
  entry: ResourceEntry,
  context: Omit<ListContext, 'signal'>,
  timeoutMs: number | undefined,
  parent: McpRequest,
): Promise<{ resources: readonly unknown[]; nextCursor?: string }> {
  throwIfAborted(parent);
  // A page may span many resources, so each one's deadline covers only its own part.
  const result = await withDeadline<unknown>(parent, timeoutMs, ({ signal }) =>
    entry.definition.list?.({ ...context, signal }),
  );
  if (Array.isArray(result)) return { resources: result };
  if (isObject(result) && Array.isArray(result.resources)) {
    const nextCursor = result.nextCursor ?? '';
    if (typeof nextCursor === 'string') return { resources: result.resources, nextCursor };
  }
  throw new HandlerError(
    `The list handler of ${entry.key} must return an array, or { resources, nextCursor } with a string as the cursor`,
  );
}

function toResource(entry: ResourceEntry, row: unknown): Resource {
  const listed = (row ?? {}) as Partial<ResourceMetadata> & { uri?: unknown; params?: unknown };
  const { uri, params } = listed;
  const address =
    typeof uri === 'string' ? uri : isObject(params) ? entry.uriFor(params) : undefined;
  if (address === undefined) {
    throw new HandlerError(`Each resource that ${entry.key} lists must have a uri or params`);
  }
  const { name = entry.definition.name, mimeType = entry.definition.mimeType } = listed;
  return {
    uri: address,
    ...metadata(`Resource ${address}`, { ...listed, name, mimeType }, RESOURCE_FIELDS),
  };
}
