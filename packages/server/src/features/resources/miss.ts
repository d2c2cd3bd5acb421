import type { Auth } from '../../base/auth.ts';
import { notFound } from '../../base/errors.ts';
import type { ResourceEntry } from './entry.ts';
import type { ResourceRegistry } from './registry.ts';

const QUERY_EXPRESSION = /\{[?&]([^}]*)\}/g;
const WRITTEN_PARAMETER = /[?&]([^=&{}]+)=/g;

/** Rejects for a URI with no route. Where only its query was wrong, the error says what would do. */
export async function miss(
  uri: string,
  auth: Auth | undefined,
  registry: ResourceRegistry,
): Promise<never> {
  const [path = ''] = uri.split('?', 1);
  for (const entry of registry.atPath(path)) {
    if ((await entry.visibleTo?.(auth)) === false) continue;
    const names = queryParameters(entry);
    const takes =
      names.length > 0 ? `the query parameters ${names.join(', ')}` : 'no query parameters';
    throw notFound(uri, `${entry.key} takes ${takes}.`);
  }
  throw notFound(uri);
}

function queryParameters({ key }: ResourceEntry): string[] {
  const written = [...key.matchAll(WRITTEN_PARAMETER)].map(([, name = '']) => name);
  const expanded = [...key.matchAll(QUERY_EXPRESSION)].flatMap(([, names = '']) =>
    names.split(','),
  );
  return [...written, ...expanded.map((name) => name.replace(/[*:].*/, ''))];
}
