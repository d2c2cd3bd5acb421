import { UriTemplate } from '@mcp-resources/uri-template';
import {
  asPath,
  decodeEscapes,
  mayBePath,
  uriKey,
  withPaths,
} from '@mcp-resources/uri-template/spelling';
import type { Values } from './entry.ts';
import type { Route } from './registry.ts';

const ANY_TEXT = /* @__PURE__ */ new UriTemplate('{+text}');

/**
 * The other URIs that may stand for the same thing as a route. Without these, `secret%2Fa`,
 * `secret//a` or `07` would slip past a narrow rule, and be served by a wider template.
 */
export function respellings({ entry, uri, matched }: Route, params: Values): Set<string> {
  const spellings = new Set([uri, uriKey(uri)]);
  const add = (build: () => string) => {
    try {
      spellings.add(build());
    } catch {
      // Values with no URI of their own, such as objects from a schema, have no other owner.
    }
  };

  if (entry.isOpaque) {
    const [prefix = ''] = entry.key.split('{', 1);
    const start = decodeEscapes(prefix);
    const rest = decodeEscapes(uri).slice(start.length);
    add(() => prefix + ANY_TEXT.build({ text: rest }));
    add(() => prefix + ANY_TEXT.build({ text: asPath(rest) }));
  } else if (entry.isTemplate) {
    // Defaults are left out, as they were not part of the URI.
    const converted = Object.fromEntries(Object.keys(matched).map((name) => [name, params[name]]));
    for (const values of entry.schemas.length > 0 ? [matched, converted] : [matched]) {
      add(() => entry.uriFor(values));
      if (Object.values(matched).some(mayBePath))
        add(() => entry.uriFor(withPaths(values)).replaceAll('%2F', '/'));
    }
  }

  // Where a variable in the path picks the instance, a query is only another view of it.
  if (entry.isOpaque || entry.template.variables.some(({ operator }) => !/[?&#]/.test(operator))) {
    for (const spelling of spellings) spellings.add(spelling.replace(/[?#].*/s, ''));
  }
  spellings.delete(uri);
  return spellings;
}
