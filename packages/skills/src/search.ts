import type { SearchContext, SearchHit, SearchQuery } from '@mcp-resources/server';
import type { Catalog } from './catalog.ts';
import { childOf, uriOf } from './paths.ts';
import type { Roots } from './roots.ts';

type Values = { path: string };

/** Each root's own search, kept to the files that are served from it. */
export async function* search(
  roots: Roots,
  catalog: Catalog,
  query: SearchQuery,
  context: SearchContext<Values>,
): AsyncGenerator<SearchHit<Values>> {
  for (const top of await roots.allTops()) {
    const start = context.startsWith.path?.normalize() ?? '';
    const own = childOf(top.path, '').normalize();
    if (!own.startsWith(start) && !start.startsWith(own)) continue;
    const allows = async (values: Values) => {
      const path = childOf(top.path, values.path);
      return (await context.allows({ path })) && (await catalog.find(path))?.root === top.root;
    };
    // These speak of whole paths, of which a root that has a name sees only the end.
    const hints = top.path === '' ? {} : { startsWith: {}, glob: undefined };
    const inRoot = { ...context, ...hints, cursor: undefined, allows };
    for await (const hit of top.root.folder.search(query, inRoot)) {
      if (!('params' in hit)) continue;
      const { params, cursor: _, ...found } = hit;
      yield { ...found, uri: uriOf(childOf(top.path, params.path)) };
    }
  }
}
