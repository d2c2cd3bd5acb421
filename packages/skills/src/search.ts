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
    const allows = async (values: Values) => {
      const path = childOf(top.path, values.path);
      return (await context.allows({ path })) && (await catalog.find(path))?.root === top.root;
    };
    const startsWith = top.path === '' ? context.startsWith : {};
    const inRoot = { ...context, cursor: undefined, startsWith, allows };
    for await (const hit of top.root.folder.search(query, inRoot)) {
      if (!('params' in hit)) continue;
      yield { uri: uriOf(childOf(top.path, hit.params.path)), line: hit.line, text: hit.text };
    }
  }
}
