/** A client made by `createClient` of the package `redis` or `@redis/client`, version 4 or later. */
export interface RedisClientLike {
  /** Tells a single client from a cluster, a pool or another library's. */
  readonly isPubSubActive: boolean;
  /** The settings that it was made with. */
  readonly options: object | undefined;
}

/** The same before version 4.6, where another member tells it from the rest. */
interface EarlyRedisClient extends Pick<RedisClientLike, 'options'> {
  readonly executeIsolated: unknown;
}

/** The options of `redisBackplane`. Give either `url` or `client`. */
export interface RedisBackplaneOptions {
  /** `redis://user:password@host:6379/0`, `rediss://` for TLS, or `unix:///path`. */
  readonly url?: string | undefined;
  /**
   * Your own client, for its address, TLS settings, credentials and `keyPrefix`. The backplane
   * opens a connection of its own with them, and never uses or closes your client.
   */
  readonly client?: RedisClientLike | EarlyRedisClient | undefined;
  /** Starts every key and channel. Replicas of one server share it. Default: `mcp-resources`. */
  readonly prefix?: string | undefined;
  /** How long Redis may leave a command unanswered before it counts as away. Default: 2 seconds. */
  readonly timeoutMs?: number | undefined;
  /**
   * Bytes of changes held while Redis is away. Past it they are dropped, and every subscriber is
   * told of everything instead. Default: 4 MiB.
   */
  readonly maxHeldSize?: number | undefined;
}

export interface Settings {
  readonly prefix: string;
  readonly timeoutMs: number;
  readonly maxHeldSize: number;
}

const NAMES = ['url', 'client', 'prefix', 'timeoutMs', 'maxHeldSize'];
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export function readSettings(options: RedisBackplaneOptions): Settings {
  if (typeof options !== 'object' || options === null) {
    throw new TypeError('redisBackplane takes an object: { url } or { client }');
  }
  // A misspelt prefix would join two servers into one.
  const unknown = Object.keys(options).find((name) => !NAMES.includes(name));
  if (unknown) throw new TypeError(`Unknown option ${unknown}. Use ${NAMES.join(', ')}.`);

  const { prefix = 'mcp-resources', timeoutMs = 2000, maxHeldSize = 4 * 1024 * 1024 } = options;
  if (typeof prefix !== 'string' || prefix === '') {
    throw new TypeError('prefix must be a string that is not empty');
  }
  checkRange('timeoutMs', timeoutMs, LONGEST_TIMEOUT_MS);
  checkRange('maxHeldSize', maxHeldSize, Number.MAX_SAFE_INTEGER);
  return { prefix: prefix.endsWith(':') ? prefix : `${prefix}:`, timeoutMs, maxHeldSize };
}

function checkRange(name: string, value: number, most: number): void {
  if (!Number.isInteger(value) || value < 1 || value > most) {
    throw new RangeError(`${name} must be a whole number from 1 to ${most}, not ${String(value)}`);
  }
}
