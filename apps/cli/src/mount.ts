import { ErrorCode, type Module, ResourceError, type ResourceServer } from '@mcp-resources/server';
import { messageOf, say, warn } from './messages.ts';
import { keepTrying } from './sources/retry.ts';
import { AbsentError, type Source } from './sources/source.ts';

/**
 * Mounts the sources that are there, and the others when they come, until `signal` aborts. Throws if
 * none is there, or one fails for a cause that waiting will not mend.
 */
export async function mountSources(
  server: ResourceServer,
  sources: readonly Source[],
  signal: AbortSignal,
): Promise<void> {
  const outcomes = await Promise.all(
    sources.map((source) =>
      source.open().then(
        (module) => ({ source, module, error: undefined }),
        (error: unknown) => ({ source, module: undefined, error }),
      ),
    ),
  );
  // Mounted even if the start fails, so that closing the server ends their connections.
  for (const { module } of outcomes) if (module) server.mount(module);

  const failures = outcomes.filter(({ module }) => !module);
  const refusal = failures.find(({ error }) => !(error instanceof AbsentError));
  if (refusal || failures.length === sources.length) throw (refusal ?? failures[0])?.error;

  for (const { source, module, error } of outcomes) {
    if (module) announce(source);
    else {
      warn(`${messageOf(error)}. Serving the rest, and ${source.uri} when it is there.`);
      void mountLater(server, source, signal);
    }
  }
}

function mountLater(server: ResourceServer, source: Source, signal: AbortSignal): Promise<void> {
  const standIn = standInFor(source);
  server.mount(standIn);
  return keepTrying(async () => {
    const module = await source.open();
    await server.unmount(standIn);
    signal.throwIfAborted();
    server.mount(module);
    announce(source);
    return true;
  }, signal);
}

/** Without this, a search would say "No hits" and a read "not found" of what is only absent. */
function standInFor({ name, uri }: Source): Module {
  const fail = (): never => {
    const message = `${uri} is not available yet. Try again later.`;
    throw new ResourceError(message, { code: ErrorCode.Unavailable });
  };
  const description = 'Not available yet.';
  return (scope) =>
    scope.resource(`${uri}{+path}`, { name, description, read: fail, list: fail, search: fail });
}

function announce({ label, uri }: Source): void {
  say(`Serving ${label} at ${uri}`);
}
