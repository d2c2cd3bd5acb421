import { setTimeout as sleep } from 'node:timers/promises';
import type { ResourceServer } from '@mcp-resources/server';
import { messageOf, say, warn } from './messages.ts';
import { AbsentError, type Source } from './sources/source.ts';

const RETRY_MS = 2000;
/** A wrong password is not tried as often, which could lock the account. */
const RETRY_REFUSED_MS = 60_000;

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

async function mountLater(server: ResourceServer, source: Source, signal: AbortSignal) {
  let delay = RETRY_MS;
  while (await sleep(delay, true, { signal }).catch(() => false)) {
    try {
      const module = await source.open();
      if (signal.aborted) return;
      server.mount(module);
      return announce(source);
    } catch (error) {
      delay = error instanceof AbsentError ? RETRY_MS : RETRY_REFUSED_MS;
      if (delay === RETRY_REFUSED_MS) warn(error);
    }
  }
}

function announce({ label, uri }: Source): void {
  say(`Serving ${label} at ${uri}`);
}
