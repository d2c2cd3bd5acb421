import { invalidParams } from '../../base/errors.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { addressOf, listAt } from './nested-list.ts';
import type { ToolParts } from './parts.ts';
import { headOf, plain } from './prefix.ts';

const MOST_SUGGESTIONS = 3;
const SCHEME = /^[a-z][a-z\d+.-]+:/i;
const TAKES_A_PATH = /^[^{]*\{\+[^{},]+\}(?:\{\?[^{}]*\})?$/;

/**
 * A sentence with the URIs that a path such as `README.md` may stand for, or nothing. It goes by the
 * templates that the caller sees and looks nothing up, so it cannot tell a hidden file from a missing one.
 */
export async function suggestUris(
  given: string,
  request: McpRequest,
  parts: ToolParts,
): Promise<string> {
  const addresses = async (list: 'resources' | 'resourceTemplates') => {
    const lists = ({ definition }: { definition: { list?: unknown } }) => !definition.list;
    const page = await listAt(list, undefined, { lists }, request, parts).catch(() => undefined);
    return page?.items.map(addressOf) ?? [];
  };
  const folded = given.toLowerCase();
  const [scheme = ''] = SCHEME.exec(folded) ?? [];
  const heads = (await addresses('resourceTemplates'))
    .filter((key) => TAKES_A_PATH.test(key) && key.toLowerCase().startsWith(scheme))
    .map(headOf);
  if (heads.some((head) => folded.startsWith(head.toLowerCase()))) return '';

  const path = pathOf(given.replaceAll('\\', '/'));
  const named = heads.filter((head) => pathOf(head) !== '' && `${path}/`.startsWith(pathOf(head)));
  const ending = `/${plain(path).toLowerCase()}`;
  const fixed = scheme
    ? []
    : (await addresses('resources')).filter((uri) => plain(uri).toLowerCase().endsWith(ending));
  // A path that starts with a folder's name, as `code/a.ts` does for `file:///code/`, is in that one.
  const escaped = path.replace(/[ #?]/g, encodeURIComponent);
  const made =
    named.length > 0
      ? named.map((head) => head + escaped.slice(pathOf(head).length))
      : heads.map((head) => head + escaped);
  const uris = [...new Set([...fixed, ...made])].slice(0, MOST_SUGGESTIONS);
  return uris.length > 0 ? `Did you mean ${uris.join(' or ')}? ` : '';
}

/** For a prefix that gave nothing: throws if that is because it is a path, and no start of a URI. */
export async function refusePath(
  prefix: string | undefined,
  request: McpRequest,
  parts: ToolParts,
): Promise<void> {
  if (!prefix || SCHEME.test(prefix)) return;
  const advice = await suggestUris(prefix, request, parts);
  throw invalidParams(`A prefix is the start of a URI, with its scheme. ${advice}`.trimEnd());
}

function pathOf(uri: string): string {
  return uri.replace(SCHEME, '').replace(/^(?:\.?\/)+/, '');
}
