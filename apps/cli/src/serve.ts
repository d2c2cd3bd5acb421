import { ResourceServer } from '@mcp-resources/server';
import type { ServeFlags } from './flags.ts';
import { checkFolders } from './folder-checks.ts';
import { introduce, nameOf } from './introduction.ts';
import { logRequest } from './log.ts';
import { say, warn, warnWithSql } from './messages.ts';
import { mountSources } from './mount.ts';
import { nextStopSignal } from './signals.ts';
import { sourcesOf } from './sources/all.ts';
import { parseArguments } from './sources/sqlite.ts';

/** The most that JSON makes of one byte, as in \u001b, and room for the rest of an answer. */
const JSON_GROWTH = 6;
const ENVELOPE_BYTES = 64 * 1024;
const DEFAULT_FILE_SIZE = 7 * 1024 * 1024;

/** Serves until a signal comes, or the client on stdio leaves. It loads only the parts in use. */
export async function serve(
  args: readonly string[],
  flags: ServeFlags,
  version: string,
): Promise<void> {
  const paths = parseArguments(args, flags);
  const sources = sourcesOf(paths, flags);
  const [network, stdio] = await Promise.all([
    flags.http === undefined ? undefined : import('./network.ts'),
    flags.http === undefined ? import('@mcp-resources/transport-stdio') : undefined,
  ]);
  const authenticate = network?.authenticator(flags, process.env);
  const { instructions, about } = introduce(sources, flags);

  let onError = warnWithSql;
  const server = new ResourceServer({
    name: nameOf(sources, flags),
    version,
    instructions,
    authenticate,
    resourceTools: flags.agent !== false && { maxChars: flags.maxChars, about },
    timeouts: { requestMs: flags.timeout },
    backplane: flags.redis === undefined ? undefined : await connectToRedis(flags.redis),
    onError: (error) => onError(error),
  });

  const running = new AbortController();
  try {
    await mountSources(server, sources, running.signal);
    if (flags.events || flags.webhooks) {
      const { events } = await import('@mcp-resources/events');
      server.mount(events({ webhooks: flags.webhooks }));
    }
    await checkFolders(paths, flags);
    // From here on a warning may quote a client, who must not be able to start a line.
    onError = warn;
    if (flags.log) server.observe(logRequest);

    const signalled = nextStopSignal();
    if (network) await network.listen(server, flags, signalled);
    if (stdio) {
      if (process.stdin.isTTY) say('Waiting for an MCP client on stdio. For a URL, add --http.');
      const { closed } = stdio.serveStdio(server, { maxResponseSize: largestAnswer(flags) });
      await Promise.race([closed, signalled]);
    }
  } finally {
    running.abort();
    await server.close();
  }
}

/** Whoever raises --max-file-size has a client that takes more than the official ones' 10 MiB. */
function largestAnswer({ maxFileSize = 0 }: ServeFlags): number | undefined {
  return maxFileSize > DEFAULT_FILE_SIZE ? maxFileSize * JSON_GROWTH + ENVELOPE_BYTES : undefined;
}

async function connectToRedis(url: string) {
  const { redisBackplane } = await import('@mcp-resources/redis');
  return redisBackplane({ url });
}
