import { notFound } from '../errors.ts';
import type { Call } from '../requests/call.ts';
import type { ResourceEntry } from './entry.ts';

const QUERY_EXPRESSION = /\{[?&]([^}]*)\}/g;
const WRITTEN_PARAMETER = /[?&]([^=&{}]+)=/g;

/** Rejects for a URI with no route. Where only its query was wrong, the error says what would do. */
export async function miss(uri: string, call: Call): Promise<never> {
  const [path = ''] = uri.split('?', 1);
  for (const entry of call.core.resources.atPath(path)) {
    if ((await entry.visibleTo?.(call.auth)) === false) continue;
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
