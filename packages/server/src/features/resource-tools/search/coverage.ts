import type { ResourceEntry } from '../../resources/entry.ts';
import { hookOf } from '../../resources/source-hooks.ts';
import type { Search } from './search.ts';

type Reach = Pick<Search, 'prefix' | 'request' | 'parts'>;

/** The entries whose contents a search looks into. */
export async function sourcesOf(reach: Reach): Promise<Set<ResourceEntry>> {
  const sources = new Set<ResourceEntry>();
  for await (const entry of inReach(reach, hasSearch)) sources.add(entry);
  return sources;
}

/** Whether a search passes over the contents of some template that the caller can see. */
export async function hasUnsearched(reach: Reach): Promise<boolean> {
  const { done } = await inReach(reach, (entry) => entry.isTemplate && !hasSearch(entry)).next();
  return !done;
}

function hasSearch(entry: ResourceEntry): boolean {
  return hookOf(entry.definition, 'search') !== undefined;
}

async function* inReach(
  { prefix, request, parts }: Reach,
  test: (entry: ResourceEntry) => boolean,
): AsyncGenerator<ResourceEntry> {
  for (const catalog of [parts.registry.listed, parts.registry.templates]) {
    for (let place = catalog.from(0); place; place = catalog.from(place.rank + 1)) {
      const { entry } = place;
      if (!test(entry) || !prefix.meets(entry.key)) continue;
      if ((await entry.visibleTo?.(request.auth)) !== false) yield entry;
    }
  }
}
