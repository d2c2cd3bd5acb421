import { notFound, ResourceError } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { outcomeOf, withOutcome } from '../../base/outcome.ts';
import type { Answer, Method } from '../../dispatch/methods.ts';
import { absence } from './miss.ts';
import type { ResourceRegistry } from './registry.ts';

/**
 * The `respell` of a method whose parameters have a `uri`. Middleware and handlers get the spelling
 * that a resource serves, and the client gets its own back.
 */
export function respeller(registry: ResourceRegistry): Method['respell'] {
  return (params, { auth }, proceed) => {
    const written = params.uri as string;
    const uri = registry.spelling(written);
    if (uri === written) return undefined;

    // An error in our spelling would show that a denied resource exists.
    const hide = async (error: unknown): Promise<never> => {
      if (!(error instanceof ResourceError && error.message.startsWith(notFound(uri).message)))
        throw error;
      throw withOutcome(outcomeOf(error), await absence(written, auth, registry));
    };
    return new Promise<Answer>((resolve) => resolve(proceed({ ...params, uri }))).then(
      (answer) => ({ ...answer, result: renamed(answer.result as JsonObject, uri, written) }),
      hide,
    );
  };
}

/** Clients pick a read's parts out by the URI that they asked for. */
function renamed(result: JsonObject, uri: string, written: string): JsonObject {
  if (!Array.isArray(result.contents)) return result;
  const rename = (part: unknown) =>
    isObject(part) && part.uri === uri ? { ...part, uri: written } : part;
  return { ...result, contents: result.contents.map(rename) };
}

/** Puts URIs that have passed through middleware back into the spellings that the client `sent`. */
export function asSent(
  uris: readonly string[],
  sent: readonly string[],
  registry: Pick<ResourceRegistry, 'spelling'>,
): string[] {
  const firstSent = new Map(sent.map((uri) => [registry.spelling(uri), uri] as const).reverse());
  // One that middleware wrote itself must match as written, since nothing has judged its equivalent.
  return uris
    .filter((uri) => registry.spelling(uri) === uri)
    .map((uri) => firstSent.get(uri) ?? uri);
}
