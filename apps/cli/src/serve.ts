import { ResourceServer } from '@mcp-resources/server';
import type { ServeFlags } from './flags.ts';
import { introduce, nameOf } from './introduction.ts';
import { logRequest } from './log.ts';
import { say, warn, warnWithSql } from './messages.ts';
import { mountSources } from './mount.ts';
import { parsePaths } from './paths.ts';
import { nextStopSignal } from './signals.ts';
import { sourcesOf } from './sources/all.ts';

/** The official clients hang up on a line of over 10 MiB, with its line end. */
const LARGEST_STDIO_ANSWER = 10 * 1024 * 1024 - 1;

/** Serves until a signal comes, or the client on stdio leaves. It loads only the parts in use. */
export async function serve(
  args: readonly string[],
  flags: ServeFlags,
  version: string,
): Promise<void> {
  const sources = sourcesOf(parsePaths(args), flags);
  const [network, stdio] = await Promise.all([
    flags.http === undefined ? undefined : import('./network.ts'),
    flags.http === undefined ? import('@mcp-resources/transport-stdio') : undefined,
  ]);
  const authenticate = network?.authenticator(flags, process.env);
  // With --max-file-size, the folders decide what the client can take.
  const isLimited = stdio && flags.maxFileSize === undefined;
  const { instructions } = introduce(sources, flags);

  let onError = warnWithSql;
  const server = new ResourceServer({
    name: nameOf(sources, flags),
    version,
    instructions,
    authenticate,
    resourceTools: flags.agent !== false && { maxChars: flags.maxChars },
    timeouts: { requestMs: flags.timeout },
    limits: { responseSize: isLimited ? LARGEST_STDIO_ANSWER : undefined },
    backplane: flags.redis === undefined ? undefined : await connectToRedis(flags.redis),
    onError: (error) => onError(error),
  });

  const running = new AbortController();
  try {
    await mountSources(server, sources, running.signal);
    // From here on a warning may quote a client, who must not be able to start a line.
    onError = warn;
    if (flags.log) server.observe(logRequest);

    const signalled = nextStopSignal();
    if (network) await network.listen(server, flags, signalled);
    if (stdio) {
      if (process.stdin.isTTY) say('Waiting for an MCP client on stdio. For a URL, add --http.');
      await Promise.race([stdio.serveStdio(server).closed, signalled]);
    }
  } finally {
    running.abort();
    await server.close();
  }
}

async function connectToRedis(url: string) {
  const { redisBackplane } = await import('@mcp-resources/redis');
  return redisBackplane({ url });
}
