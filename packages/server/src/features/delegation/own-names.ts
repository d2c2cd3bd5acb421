import type { ResourceRegistry } from '../resources/registry.ts';
import type { ListName } from './delegate.ts';

interface Named {
  get(name: string): unknown;
}

/** What the server's own entries answer for, whether or not they allow the caller. */
export interface OwnNames {
  /** Whether an entry is registered under this very name. */
  has(list: ListName, name: string): boolean;
  /** Like `has`, but also for a URI that a template matches. */
  covers(list: ListName, name: string): boolean;
}

export function ownNames(registry: ResourceRegistry, tools: Named, prompts: Named): OwnNames {
  const lists = { tools, prompts, resources: registry, resourceTemplates: registry };
  const has = (list: ListName, name: string) => lists[list].get(name) !== undefined;
  return {
    has,
    covers: (list, name) =>
      list === 'resources'
        ? registry.route(name) !== undefined || mayMeanGuarded(name, registry)
        : has(list, name),
  };
}

/** Other servers tidy a URI up, or ignore its query, and so could take it for one that has a rule here. */
function mayMeanGuarded(uri: string, registry: ResourceRegistry): boolean {
  if (!registry.guarded) return false;
  const tidied = URL.canParse(uri) ? new URL(uri).href : uri;
  const paths = [uri, tidied].map((spelling) => spelling.replace(/[?#].*/s, ''));
  return [tidied, ...paths].some((path) =>
    [...registry.atPath(path)].some((entry) => entry.visibleTo),
  );
}
