import {
  type CacheHint,
  json,
  type ListContext,
  type ListResult,
  type ReadContext,
  type ReadResult,
  ResourceError,
  type SourceDefinition,
} from '@mcp-resources/server';
import type { Catalog, CatalogFor } from './catalog.ts';
import { MOST_BYTES } from './contents.ts';
import { type Description, describe, pageOf } from './listing.ts';
import { comesAfter, nameOf, pathIn, reachesPast, type TEMPLATE } from './paths.ts';
import type { Roots } from './roots.ts';
import { search } from './search.ts';

type Values = { path: string };

const IGNORING_CASE = new Intl.Collator('en', { sensitivity: 'base' });

/** The skills' files as ordinary resources. */
export function skillResources(
  roots: Roots,
  catalogFor: CatalogFor,
  cache: CacheHint | undefined,
): SourceDefinition<typeof TEMPLATE> {
  return {
    name: 'Skills',
    description:
      'Instructions for tasks. Read the SKILL.md of a skill first. The paths in it start at its folder.',
    cache,
    read: ({ path }, context) => read(catalogFor(context), path, context),
    readRange: async ({ path }, context) =>
      path === '' ? 'folder' : (await catalogFor(context).find(path))?.entry.readRange(context),
    list: (context) => list(catalogFor(context), context),
    complete: { path: (typed, context) => complete(catalogFor(context), typed) },
    searchPatterns: true,
    search: (query, context) => search(roots, catalogFor(context), query, context),
  };
}

async function read(
  catalog: Catalog,
  path: string,
  context: ReadContext<Values>,
): Promise<ReadResult> {
  const place = await catalog.find(path);
  if (place && !place.entry.isFolder) {
    const size = place.facts?.size ?? 0;
    if (size <= MOST_BYTES) return place.entry.read(context);
    throw new ResourceError(
      `${path} is too large to read: it has ${size} bytes, and the limit is ${MOST_BYTES}`,
    );
  }
  const children = await catalog.children(path);
  if (!children) return undefined;
  const entries: Description[] = [];
  for await (const child of children) entries.push(await describe(child));
  return json(entries);
}

async function list(catalog: Catalog, context: ListContext): Promise<ListResult<Values>> {
  const after = pathIn(context.cursor);
  const start = context.startsWith.path?.normalize() ?? '';
  const enters = (path: string) => {
    const composed = path.normalize();
    return reachesPast(path, after) && (composed.startsWith(start) || start.startsWith(composed));
  };
  async function* files() {
    for await (const skill of catalog.skills({ enters, isShallow: true })) {
      for (const { place } of skill.files) {
        const { path } = place;
        if (comesAfter(path, after)) yield [path, await describe(place)] as const;
      }
    }
  }
  const { items, nextCursor } = await pageOf(files(), context.limit);
  return { resources: items, nextCursor };
}

/** Completes the last name, whatever its case and accents. A folder ends in `/`, to go on from. */
async function complete(catalog: Catalog, typed: string): Promise<string[]> {
  const start = nameOf(typed).normalize();
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
  const fits = (path: string) =>
    IGNORING_CASE.compare(nameOf(path).normalize().slice(0, start.length), start) === 0;
  const values: string[] = [];
  for await (const { path, entry } of (await catalog.children(folder, fits)) ?? []) {
    values.push(entry.isFolder ? `${path}/` : path);
  }
  return values;
}
