import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { openDatabase } from './database.ts';
import { type Flags, parseFlags, USAGE } from './flags.ts';
import { serveNetwork } from './network.ts';
import { createServer } from './server.ts';
import { shop } from './topics/shop.ts';
import { shopSkills } from './topics/skills.ts';
import { authenticate } from './topics/users.ts';

try {
  const flags = parseFlags(process.argv.slice(2));
  if (flags.help) console.log(USAGE);
  else await run(flags);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

async function run(flags: Flags): Promise<void> {
  const file = flags.database ?? temporaryFile();
  const database = await openDatabase(file);
  const server = createServer(database, {
    authenticate: flags.auth ? authenticate : undefined,
    backplane: flags.redis === undefined ? undefined : await joinReplicas(flags.redis),
  })
    .mount(await shopSkills())
    .mount(await shop(file));
  const stopped = stopSignal();

  // Closing a transport before the server lets its requests finish.
  try {
    if (flags.stdio) {
      const stdio = serveStdio(server);
      await Promise.race([stdio.closed, stopped]);
      await stdio.close();
    } else {
      const http = await serveNetwork(server, flags);
      await stopped;
      await http.close();
    }
  } finally {
    await server.close();
    database.close();
  }
}

function temporaryFile(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tea-shop-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'shop.sqlite');
}

async function joinReplicas(url: string) {
  const { redisBackplane } = await import('@mcp-resources/redis');
  return redisBackplane({ url, prefix: 'mcp-resources-demo' });
}

function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
}
