import { UriTemplate } from '@mcp-resources/uri-template';
import { pack, unpack } from '../../base/base64.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { badCursor } from '../catalog/cursor.ts';
import type { Wishes } from '../resources/tool-request.ts';
import { addressOf, isTemplate, type Listed, type ListName, listAt } from './nested-list.ts';
import type { ToolParts } from './parts.ts';
import { Prefix } from './prefix.ts';
import { refusePath } from './suggestions.ts';
import { clip, fingerprint } from './text.ts';

export interface ListInput {
  readonly prefix?: string;
  readonly cursor?: string;
}

/**
 * A place in a list: `null` at its end, else the cursor of a page. Within a page it also holds how
 * many items were shown, and the last one's fingerprint.
 */
type Place = null | string | readonly [cursor: string, count: number, last: number];

interface Rest {
  readonly items: readonly Listed[];
  /** The place after so many of the items. */
  after(count: number): Place;
}

/** A prefix that matches little gets an empty page and a cursor, not a walk through everything. */
const MOST_FETCHES = 100;

/** `list_resources`: the templates and then the resources, as JSON of at most `maxChars`. */
export async function listResourcesTool(
  input: ListInput,
  maxChars: number,
  request: McpRequest,
  parts: ToolParts,
): Promise<string> {
  const [inResources, inTemplates, given = input.prefix] = readCursor(input.cursor);
  const prefix = new Prefix(given);
  const resources = await restOf('resources', inResources, prefix, request, parts);
  const templates = await restOf('resourceTemplates', inTemplates, prefix, request, parts);
  const items = [...templates.items, ...resources.items];
  if (items.length === 0 && !input.cursor) await refusePath(given, request, parts);

  const shown: object[] = [];
  let length = 0;
  for (const item of items) {
    if (length > maxChars) break;
    const described = forModel(item, maxChars);
    length += JSON.stringify(described).length + 1;
    shown.push(described);
  }
  const page = (count: number) => {
    const split = Math.min(count, templates.items.length);
    return JSON.stringify({
      resources: shown.slice(split, count),
      templates: shown.slice(0, split),
      nextCursor: writeCursor(resources.after(count - split), templates.after(split), given),
    });
  };
  // The cursor's own length depends on where the page ends.
  for (let count = shown.length; count > 1; count--) {
    const json = page(count);
    if (json.length <= maxChars) return json;
  }
  const [first] = items;
  const json = page(first ? 1 : 0);
  if (json.length <= maxChars || !first) return json;
  // A URI that is cut would name something else.
  shown[0] = { name: clip(first.name, 100), leftOut: 'This entry is too long to list.' };
  const without = page(1);
  return without.length <= maxChars ? without : json;
}

async function restOf(
  list: ListName,
  place: Place,
  prefix: Prefix,
  request: McpRequest,
  parts: ToolParts,
): Promise<Rest> {
  if (place === null) return { items: [], after: () => null };
  const wishes: Wishes = {
    lists: ({ key }) => prefix.meets(key),
    startsWith: (entry) => prefix.startsWith(entry),
  };
  let [cursor, count, last] = typeof place === 'string' ? [place, 0, 0] : place;
  for (let fetches = 1; ; fetches++) {
    const { items, nextCursor } = await listAt(list, cursor || undefined, wishes, request, parts);
    const all = items.filter((item) => prefix.shows(item));
    const start = count > 0 ? indexAfter(all, count, last) : 0;
    if (start < all.length || !nextCursor || fetches === MOST_FETCHES) {
      const after = (shown: number): Place => {
        const end = start + shown;
        if (end >= all.length) return nextCursor ?? null;
        return end === 0 ? cursor : [cursor, end, fingerprint(addressOf(all[end - 1] as Listed))];
      };
      return { items: all.slice(start), after };
    }
    [cursor, count] = [nextCursor, 0];
  }
}

/** The last item shown marks the place, wherever it has moved to. If it has gone, the next took its place. */
function indexAfter(items: readonly Listed[], count: number, last: number): number {
  const index = items.findIndex((item) => fingerprint(addressOf(item)) === last);
  return index >= 0 ? index + 1 : count - 1;
}

/** Format 1 has only whole pages and no prefix. It is written where it will do, for older replicas. */
function writeCursor(resources: Place, templates: Place, prefix?: string): string | undefined {
  if (resources === null && templates === null) return undefined;
  const isPlain = !prefix && ![resources, templates].some(Array.isArray);
  return pack(isPlain ? [1, resources, templates] : [2, resources, templates, prefix ?? '']);
}

function readCursor(cursor: string | undefined): [Place, Place, prefix?: string] {
  if (!cursor) return ['', ''];
  const fields = unpack(cursor);
  const [format, resources, templates, prefix = ''] = Array.isArray(fields) ? fields : [];
  const isPlace = (place: unknown) =>
    place === null ||
    typeof place === 'string' ||
    (Array.isArray(place) && typeof place[0] === 'string' && Number.isSafeInteger(place[1]));
  const isSound = isPlace(resources) && isPlace(templates) && typeof prefix === 'string';
  if ((format !== 1 && format !== 2) || !isSound) throw badCursor();
  return [resources, templates, prefix || undefined];
}

/** Icons can be long data URIs, and say nothing to a model. Words are cut only if they would fill a page. */
function forModel(item: Listed, maxChars: number): object {
  const { icons: _icons, _meta, ...described } = item;
  if (JSON.stringify(described).length > maxChars / 2) {
    for (const field of ['name', 'title', 'description'] as const) {
      const words = described[field];
      if (words) described[field] = clip(words, Math.floor(maxChars / 8));
    }
  }
  return isTemplate(item) ? { ...described, variables: variablesOf(item.uriTemplate) } : described;
}

function variablesOf(template: string): object[] | undefined {
  try {
    return new UriTemplate(template).variables.map(({ name, required }) => ({ name, required }));
  } catch {
    // Middleware, or another server, may list a template that ours would refuse.
    return undefined;
  }
}
