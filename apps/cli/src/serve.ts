import { ResourceServer } from '@mcp-resources/server';
import { checkCombination } from './combinations.ts';
import type { ServeFlags } from './flags.ts';
import { expandHome, parseFolders } from './folders.ts';
import { logRequest } from './log.ts';
import { say, warn, warnWithSql } from './messages.ts';
import { nextStopSignal } from './signals.ts';

/** The official clients hang up on a line of over 10 MiB, with its line end. */
const LARGEST_STDIO_ANSWER = 10 * 1024 * 1024 - 1;

/** Serves until a signal comes, or the client on stdio leaves. It loads only the parts in use. */
export async function serve(
  args: readonly string[],
  flags: ServeFlags,
  identity: { name: string; version: string },
): Promise<void> {
  const folders = parseFolders(args);
  checkCombination(folders, flags);
  const [network, stdio, files] = await Promise.all([
    flags.http === undefined ? undefined : import('./network.ts'),
    flags.http === undefined ? import('@mcp-resources/transport-stdio') : undefined,
    folders.length > 0 ? import('./files.ts') : undefined,
  ]);
  const authenticate = network?.authenticator(flags, process.env);
  const definitions = files?.openFolders(folders, flags) ?? [];
  // With --max-file-size, the folders decide what the client can take.
  const isLimited = stdio && flags.maxFileSize === undefined;

  let onError = warnWithSql;
  const server = new ResourceServer({
    ...identity,
    authenticate,
    resourceTools: flags.agent ? { maxChars: flags.maxChars } : flags.tools,
    timeouts: { requestMs: flags.timeout },
    limits: { responseSize: isLimited ? LARGEST_STDIO_ANSWER : undefined },
    backplane: flags.redis === undefined ? undefined : await connectToRedis(flags.redis),
    onError: (error) => onError(error),
  });

  try {
    for (const [template, definition] of definitions) server.resource(template, definition);
    if (flags.skills) server.mount(await openSkills(flags.skills, flags));
    if (flags.postgres !== undefined) {
      const { openDatabase } = await import('./database.ts');
      server.mount(await openDatabase(flags.postgres, flags));
    }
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
    await server.close();
  }
}

async function openSkills(roots: readonly string[], { exclude, gitignore }: ServeFlags) {
  const { skills } = await import('@mcp-resources/skills');
  return skills(roots.map(expandHome), { exclude, gitignore });
}

async function connectToRedis(url: string) {
  const { redisBackplane } = await import('@mcp-resources/redis');
  return redisBackplane({ url });
}
