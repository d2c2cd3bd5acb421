import { isIP } from 'node:net';
import { createClient, type RedisClientOptions, type RedisClientType } from '@redis/client';
import type { RedisBackplaneOptions, Settings } from './options.ts';

/** The version of the keys and of what they hold. */
const FORMAT = 'v1';

/** One server's place in one Redis. */
export interface Target {
  /** Where Redis is, fit for an error message. */
  readonly address: string;
  /** The start of every key. */
  readonly keyPrefix: string;
  /** Channels have no version, so that a message in another format is noticed. */
  readonly messageChannel: string;
  readonly controlChannel: string;
  /** Makes a client that connects once, and is thrown away at its first fault. */
  createClient(): RedisClientType;
}

export function findTarget(options: RedisBackplaneOptions, settings: Settings): Target {
  const given = connectionOptions(options);
  const { socket, username, password, credentialsProvider, name } = given;
  const { database = 0, keyPrefix = '' } = given;
  const { path, host = 'localhost', port = 6379 } = (socket ?? {}) as Record<string, unknown>;
  const prefix = `${keyPrefix}${settings.prefix}`;

  return {
    address: String(path ?? `${host}:${port}`),
    keyPrefix: `${prefix}${FORMAT}:`,
    // Channels, unlike keys, are common to all databases.
    messageChannel: `${prefix}db${database}:messages`,
    controlChannel: `${prefix}db${database}:control`,
    // Not `duplicate`: the user's client may be of a version that behaves otherwise at a fault.
    createClient: () =>
      createClient({
        username,
        password,
        credentialsProvider,
        name,
        database,
        // Version 3 of the protocol lets one connection both subscribe and send commands.
        RESP: 3,
        // Nothing may reconnect, move or queue behind our back: that would hide a gap.
        socket: {
          // Hosted services route TLS by the host's name, which Node does not send by itself.
          ...(!isIP(String(host)) && { servername: String(host) }),
          ...socket,
          reconnectStrategy: false,
          connectTimeout: settings.timeoutMs,
          socketTimeout: 0,
        },
        maintNotifications: 'disabled',
        commandOptions: { timeout: undefined },
      }),
  };
}

function connectionOptions({ url, client }: RedisBackplaneOptions): RedisClientOptions {
  if ((url === undefined) === (client === undefined)) {
    throw new TypeError('redisBackplane needs either a url or a client, and not both');
  }
  if (url !== undefined) return optionsFromUrl(url);
  if (!client || !['isPubSubActive', 'executeIsolated'].some((name) => name in Object(client))) {
    throw new TypeError(
      'client must come from createClient of the package "redis". Clusters, sentinels, pools and other libraries are not supported.',
    );
  }
  return client.options ?? {};
}

function optionsFromUrl(url: string): RedisClientOptions {
  const options = parseUrl(url);
  // Other libraries read a database or a password there, and ours would skip it without a word.
  if (url.includes('?') && !/^unix:[^?]*\?db=\d+$/.test(url.trim())) {
    throw new TypeError(
      'The Redis URL cannot have settings after "?". Write redis://user:password@host:6379/0 or unix:///path?db=0, or pass a client.',
    );
  }
  return options;
}

function parseUrl(given: string): RedisClientOptions {
  try {
    const url = given.trim();
    const { protocol, hostname, pathname, search, hash } = new URL(
      url.replace(/^unix:\/\/[^/]*/, 'unix://'),
    );
    // An unescaped password can parse as a host and port, which we would then dial and print.
    if (protocol === 'unix:' || (hostname && !`${pathname}${search}${hash}`.includes('@'))) {
      const client: RedisClientType = createClient({ url });
      client.destroy();
      return client.options;
    }
  } catch {
    // The parser's error quotes the URL, password and all.
  }
  throw new TypeError(
    'The Redis URL must look like redis://user:password@host:6379/0, or start with rediss:// or unix://. Percent-encode any / ? # or % in the password.',
  );
}
