import { homedir } from 'node:os';
import { directory } from '@mcp-resources/files';
import { ResourceServer } from '@mcp-resources/server';
import type { ServeFlags } from './flags.ts';
import { messageOf, say, UsageError } from './messages.ts';
import { nextStopSignal } from './signals.ts';

/** Serves a folder until a signal comes, or the client on stdio leaves. */
export async function serve(
  folder: string,
  flags: ServeFlags,
  identity: { name: string; version: string },
): Promise<void> {
  const { include, exclude, dotfiles, gitignore, maxFileSize, encoding } = flags;
  const network = flags.http === undefined ? undefined : await import('./network.ts');
  if (!network) refuseNetworkFlags(flags);
  const authenticate = network?.authenticator(flags, process.env);
  const options = { include, exclude, dotfiles, gitignore, maxFileSize, encoding };
  const files = directory(expandHome(folder), options);

  const server = new ResourceServer({
    ...identity,
    authenticate,
    resourceTools: flags.tools,
    backplane: flags.redis === undefined ? undefined : await connectToRedis(flags.redis),
    onError: (error) => say(`warning: ${messageOf(error)}`),
  }).resource('file:///{+path}', files);

  const signalled = nextStopSignal();
  try {
    if (network) {
      await network.listen(server, flags);
      await signalled;
    } else {
      const { serveStdio } = await import('@mcp-resources/transport-stdio');
      if (process.stdin.isTTY) say('Waiting for an MCP client on stdio. For a URL, add --http.');
      await Promise.race([serveStdio(server).closed, signalled]);
    }
  } finally {
    await server.close();
  }
}

function refuseNetworkFlags(flags: ServeFlags): void {
  if (flags.host ?? flags.allowedHost ?? flags.allowedOrigin ?? flags.allowUnauthenticated) {
    throw new UsageError(
      '--host, --allowed-host, --allowed-origin and --allow-unauthenticated need --http',
    );
  }
}

/** A client's config file passes through no shell that would do this. */
function expandHome(folder: string): string {
  return folder.replace(/^~(?=$|[/\\])/, () => homedir());
}

async function connectToRedis(url: string) {
  const { redisBackplane } = await import('@mcp-resources/redis');
  return redisBackplane({ url });
}
