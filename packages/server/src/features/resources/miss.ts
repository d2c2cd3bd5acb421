import { queryParameters } from '@mcp-resources/uri-template/spelling';
import type { Auth } from '../../base/auth.ts';
import { notFound, type Outcome, withOutcome } from '../../base/errors.ts';
import type { ResourceEntry } from './entry.ts';
import type { ResourceRegistry } from './registry.ts';

/**
 * Rejects for a URI that is absent or denied. Where it nearly matches a resource, the error says what
 * would do. That depends only on what the caller may see, so a hint never tells the two apart.
 */
export async function miss(
  uri: string,
  auth: Auth | undefined,
  registry: ResourceRegistry,
  outcome: Outcome = 'not-found',
): Promise<never> {
  for (const [entry, hint] of hints(uri, registry)) {
    if ((await entry.visibleTo?.(auth)) !== false) throw withOutcome(outcome, notFound(uri, hint));
  }
  throw withOutcome(outcome, notFound(uri));
}

function* hints(uri: string, registry: ResourceRegistry): Generator<[ResourceEntry, string?]> {
  const route = registry.route(uri);
  if (route) yield [route.entry];

  const [unfragmented = ''] = uri.split('#', 1);
  const whole = unfragmented !== uri && registry.route(unfragmented);
  if (whole) {
    const advice = `Leave ${uri.slice(unfragmented.length)} out, or write a # in a name as %23.`;
    yield [whole.entry, `${whole.entry.key} takes no fragment. ${advice}`];
  }

  const [path = ''] = unfragmented.split('?', 1);
  for (const entry of registry.atPath(path)) {
    const names = queryParameters(entry.key);
    const takes =
      names.length > 0 ? `the query parameters ${names.join(', ')}` : 'no query parameters';
    yield [entry, `${entry.key} takes ${takes}.`];
  }

  for (const [entry, wider] of registry.ifSlashesMatched(uri)) {
    const advice = `Write a slash in a value as %2F, or register the template as ${wider}.`;
    yield [entry, `${entry.key} takes a list with commas, and no slashes. ${advice}`];
  }
}
