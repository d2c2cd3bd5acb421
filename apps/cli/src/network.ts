import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIPv6 } from 'node:net';
import type { Authenticate, ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { DEFAULT_HOST, type ServeFlags, TOKEN_VARIABLE } from './flags.ts';
import { say, UsageError } from './messages.ts';
import { pages } from './pages.ts';

/** Checks callers against the environment's token. Throws rather than expose a folder by accident. */
export function authenticator(flags: ServeFlags, env: NodeJS.ProcessEnv): Authenticate | undefined {
  const token = env[TOKEN_VARIABLE]?.trim();
  if (token === undefined) {
    if (flags.webhooks) throw new UsageError(`--webhooks needs a token. Set ${TOKEN_VARIABLE}.`);
    const { host = DEFAULT_HOST, allowedHost = [] } = flags;
    // Another name means a proxy or a tunnel, which opens a loopback port to others all the same.
    const open = [host, ...allowedHost].find((name) => !isLoopback(name));
    if (open === undefined || flags.allowUnauthenticated) return undefined;
    throw new UsageError(
      `Anyone who can reach "${open}" could read all that is served. Set ${TOKEN_VARIABLE}, or pass --allow-unauthenticated.`,
    );
  }
  if (!/^[!-~]+$/.test(token)) {
    throw new UsageError(`${TOKEN_VARIABLE} must be visible ASCII, with no spaces, and not empty`);
  }
  const expected = digest(token);
  return (given) =>
    timingSafeEqual(digest(given), expected) ? { subject: 'token', scopes: [] } : undefined;
}

/** Serves HTTP and WebSocket on one port, until `stop` settles and the requests in flight end. */
export async function listen(
  server: ResourceServer,
  flags: ServeFlags,
  stop: Promise<void>,
): Promise<void> {
  const { host = DEFAULT_HOST, http: port, allowedHost = [], allowedOrigin, explorer } = flags;
  const isEveryAddress = host === '0.0.0.0' || host === '::';
  const ownName = isIPv6(host) ? `[${host}]` : host;
  const allowedHosts = isEveryAddress ? allowedHost : [...allowedHost, ownName];
  let isClosing = false;
  const http = await serveHttp(server, {
    host,
    port,
    allowedHosts,
    allowedOrigins: allowedOrigin,
    fallback: await pages(explorer, () => isClosing),
  });
  const webSocket = await serveWebSocket(server, { httpServer: http.httpServer });
  say(`Serving at ${http.url} and ${webSocket.url}`);
  if (explorer) say(`The explorer is at ${new URL('/', http.url)}`);
  if (allowedHosts.length === 0) {
    say('warning: Other machines are refused until --allowed-host names what they call this one.');
  }

  await stop;
  isClosing = true;
  await http.close();
}

function isLoopback(name: string): boolean {
  const host = name.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return host === 'localhost' || loopback.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

// Digests have one length, so comparing them gives away nothing of the token's.
function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}
