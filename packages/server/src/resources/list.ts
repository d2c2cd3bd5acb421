import type { Resource } from '@mcp-resources/protocol';
import type { Offset, Served } from '../catalog/cursor.ts';
import { metadata } from '../catalog/metadata.ts';
import { page, type Share } from '../catalog/page.ts';
import { HandlerError } from '../errors.ts';
import { isObject } from '../json.ts';
import type { Call } from '../requests/call.ts';
import type { Paged } from '../requests/params.ts';
import type { ResourceMetadata } from './definition.ts';
import { RESOURCE_FIELDS, type ResourceEntry } from './entry.ts';

// A caller who may see little of a long list gets a short page, not a walk through all of it.
const MOST_FETCHES_A_PAGE = 100;

export function listTemplates({ cursor }: Paged, call: Call): Promise<object> {
  return page('resourceTemplates', call.core.resources.templates, cursor, call);
}

export function listResources({ cursor }: Paged, call: Call): Promise<object> {
  const { resources, access } = call.core;
  return page<object, ResourceEntry>('resources', resources.listed, cursor, call, {
    // A fixed URI may be served, and denied, by a template.
    shows: (entry) =>
      !resources.guarded ||
      !!entry.definition.list ||
      access.allowsMention(entry, entry.key, call.auth),
    expand: (entry, room, offset) => entry.definition.list && instances(entry, room, offset, call),
  });
}

async function instances(
  entry: ResourceEntry,
  room: number,
  { cursor, served }: Offset = { cursor: undefined },
  call: Call,
): Promise<Share<Resource>> {
  const { resources: registry, access } = call.core;
  const items: Resource[] = [];
  for (let fetches = 1; ; fetches++) {
    const { resources, nextCursor } = await fetchPage(entry, cursor, room - items.length, call);
    let hidden = false;
    for (
      let index = served ? indexAfter(served, entry, resources) : 0;
      index < resources.length;
      index++
    ) {
      const resource = toResource(entry, resources[index]);
      if (registry.guarded && !(await access.allowsMention(entry, resource.uri, call.auth))) {
        hidden = true;
      } else if (items.length < room) {
        items.push(resource);
        served = { count: (served?.count ?? 0) + 1, last: resource.uri };
      } else {
        return { items, next: { cursor, served } };
      }
    }
    if (!nextCursor) return { items };
    cursor = nextCursor;
    served = undefined;
    // A gap left by hidden instances is filled, so that the page's length does not count them.
    if (!hidden || items.length === room || fetches === MOST_FETCHES_A_PAGE)
      return { items, next: { cursor } };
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
  cursor: string | undefined,
  limit: number,
  { auth, signal }: Call,
): Promise<{ resources: readonly unknown[]; nextCursor?: string }> {
  signal.throwIfAborted();
  const result: unknown = await entry.definition.list?.({ cursor, limit, auth, signal });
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
