import type { ResourceRegistry } from '../resources/registry.ts';
import { asParsed, decodeEscapes } from '../resources/uri-key.ts';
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

/** Other servers tidy a URI up, or ignore its query, and so could take it for one that is protected here. */
function mayMeanGuarded(uri: string, registry: ResourceRegistry): boolean {
  if (!registry.guarded && !registry.redacts) return false;
  const tidied = asParsed(uri);
  const paths = [uri, tidied].map((spelling) => spelling.replace(/[?#].*/s, ''));
  const spellings = new Set([tidied, ...paths, ...paths.flatMap(asFilePaths)]);
  return [...spellings].some((path) =>
    [...registry.atPath(path)].some((entry) => entry.isProtected),
  );
}

/** A path as a handler that decodes it and hands it to a file system would read it. */
function asFilePaths(uri: string): string[] {
  const scheme = uri.slice(0, uri.indexOf(':') + 1);
  const rest = uri.slice(scheme.length).replace(/%2f|%5c|\\/gi, '/');
  const segments: string[] = [];
  for (const segment of rest.split('/')) {
    const name = decodeEscapes(segment);
    if (name === '..') segments.pop();
    else if (name !== '' && name !== '.') segments.push(segment);
  }
  // A third slash may be an empty host, or one too many.
  const starts = rest.startsWith('///') ? ['///', '//'] : [rest.startsWith('//') ? '//' : ''];
  return starts.map((start) => scheme + start + segments.join('/'));
}
