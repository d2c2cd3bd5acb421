import { randomBytes } from 'node:crypto';
import type { Send } from './connection.ts';
import { encodeSignal } from './control.ts';
import type { Target } from './target.ts';

/** The secrets outlive the last replica by this long. */
const LIFETIME_MS = 24 * 60 * 60_000;
const MOST_SECRETS = 8;

/**
 * Putting a secret back hides that Redis was emptied, so the same script signals the gap: no
 * replica can find the secrets whole and not have heard.
 */
const MERGE = `
local key, channel, candidate = KEYS[1], ARGV[1], ARGV[2]
local added = {}
local function add(secret)
  if redis.call('SISMEMBER', key, secret) == 0 then added[secret] = redis.call('SADD', key, secret) end
end
for i = 3, #ARGV do add(ARGV[i]) end
if redis.call('EXISTS', key) == 0 then add(candidate) end
redis.call('PEXPIRE', key, ${LIFETIME_MS})

local secrets = redis.call('SMEMBERS', key)
table.sort(secrets)
while #secrets > ${MOST_SECRETS} do
  local dropped = table.remove(secrets, 2)
  redis.call('SREM', key, dropped)
  added[dropped] = nil
end
if not (ARGV[3] and next(added)) then return {0, secrets} end
redis.call('PUBLISH', channel, '${encodeSignal('gap')}')
return {1, secrets}`;

/**
 * The secrets that all replicas know. Each replica puts back the ones that Redis has lost, so a
 * newcomer that found Redis empty and made its own ends up with the same list as the rest.
 */
export class SharedSecrets {
  readonly #key: string;
  readonly #channel: string;
  #list: readonly string[] = [];

  constructor({ keyPrefix, controlChannel }: Target) {
    this.#channel = controlChannel;
    this.#key = `${keyPrefix}secrets`;
  }

  /** Oldest first. */
  get list(): readonly string[] {
    return this.#list;
  }

  /** Makes the stored list and ours the same. Says whether Redis had lost any of ours. */
  async merge(send: Send): Promise<boolean> {
    const candidate = `${Date.now()}.${randomBytes(32).toString('base64url')}`;
    const command = ['EVAL', MERGE, '1', this.#key, this.#channel, candidate, ...this.#list];
    const [lost, list] = await send<[number, string[]]>(command);
    this.#list = list;
    return lost === 1;
  }
}
