import type { Resource } from '@mcp-resources/protocol';
import type { Awaitable } from '../awaitable.ts';
import type { Offset } from '../catalog/cursor.ts';
import { metadata } from '../catalog/metadata.ts';
import { page, type Share } from '../catalog/page.ts';
import { HandlerError } from '../errors.ts';
import { isObject } from '../json.ts';
import type { Call } from '../requests/call.ts';
import type { Paged } from '../requests/params.ts';
import type { ListedResource } from './definition.ts';
import { RESOURCE_FIELDS, type ResourceEntry } from './entry.ts';

// A caller who may see little of a long list gets a short page, not a walk through all of it.
const MOST_FETCHES_A_PAGE = 100;

export function listTemplates({ cursor }: Paged, call: Call): Promise<object> {
  return page('resourceTemplates', call.core.resources.templates, cursor, call);
}

export function listResources({ cursor }: Paged, call: Call): Promise<object> {
  return page<object, ResourceEntry>(
    'resources',
    call.core.resources.listed,
    cursor,
    call,
    (entry, room, offset) => entry.definition.list && instances(entry, room, offset, call),
  );
}

async function instances(
  entry: ResourceEntry,
  room: number,
  { cursor, skip }: Offset = { cursor: undefined, skip: 0 },
  call: Call,
): Promise<Share<Resource>> {
  const items: Resource[] = [];
  for (let fetches = 1; ; fetches++) {
    const { resources, nextCursor } = await fetchPage(entry, cursor, room - items.length, call);
    let hidden = false;
    for (let index = skip; index < resources.length; index++) {
      const resource = toResource(entry, resources[index] as ListedResource);
      if (call.core.resources.guarded && !(await isVisible(entry, resource.uri, call)))
        hidden = true;
      else if (items.length < room) items.push(resource);
      else return { items, next: { cursor, skip: index } };
    }
    if (!nextCursor) return { items };
    cursor = nextCursor;
    skip = 0;
    // A gap left by hidden instances is filled, so that the page's length does not count them.
    if (!hidden || items.length === room || fetches === MOST_FETCHES_A_PAGE) {
      return { items, next: { cursor, skip } };
    }
  }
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

function toResource(entry: ResourceEntry, listed: ListedResource): Resource {
  const { uri, params } = (listed ?? {}) as { uri?: unknown; params?: unknown };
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

/** Both the template that lists an instance and the resource that would serve it must allow it. */
async function isVisible(entry: ResourceEntry, uri: string, call: Call): Promise<boolean> {
  const { resources, access } = call.core;
  const owner = resources.route(uri);
  if (owner && !(await access.allows(owner, call.auth))) return false;
  return owner?.entry === entry || listerAllows(entry, uri, call);
}

function listerAllows(entry: ResourceEntry, uri: string, call: Call): Awaitable<boolean> {
  const matched = entry.template.match(uri);
  if (!matched) return !entry.definition.allowInstance;
  return call.core.access.allows({ entry, uri, matched }, call.auth);
}
