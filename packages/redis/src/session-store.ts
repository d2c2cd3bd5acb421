import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionPolicy, SessionStore, StoredSession } from '@mcp-resources/server/backplane';
import type { Send } from './connection.ts';
import { CREATE, DELETE, HOLD, RESTORE, SUBSCRIBE, WRITE } from './session-scripts.ts';

const RECOVERY_POLL_MS = 100;

export class RedisSessionStore implements SessionStore {
  readonly #send: Send;
  readonly #keyPrefix: string;
  readonly #checkIfEmptied: () => Promise<void>;
  #recoveryEnds = 0;
  #mayBeStale = false;
  /** Whether the link broke again before the sessions from an old snapshot had been mended. */
  #leftStale = false;

  /** `checkIfEmptied` calls `expectRestores` if Redis has lost its data with no disconnection. */
  constructor(send: Send, keyPrefix: string, checkIfEmptied: () => Promise<void>) {
    this.#send = send;
    this.#keyPrefix = keyPrefix;
    this.#checkIfEmptied = checkIfEmptied;
  }

  /** Says that replicas may put lost sessions back for the next `ms`. */
  expectRestores(ms: number): void {
    this.#recoveryEnds = performance.now() + ms;
  }

  /**
   * Says that Redis is back. If it has `restarted`, other replicas may put sessions back for the
   * next `ms`, and even a session that it still has may come from an old snapshot.
   */
  recover(ms: number, restarted: boolean): void {
    if (restarted) this.expectRestores(ms);
    this.#mayBeStale = restarted || this.#leftStale;
    this.#leftStale = false;
  }

  /** Rejects if Redis would refuse the scripts, as a cluster or a narrow access list does. */
  async probe(send: Send): Promise<void> {
    await this.#run(HOLD, 'probe', ['probe', 0], send);
  }

  async create(id: string, record: string, { idleMs, max }: SessionPolicy): Promise<boolean> {
    return (await this.#run(CREATE, id, [record, idleMs, max])) === 1;
  }

  async hold(id: string, holder: string, ms: number): Promise<StoredSession | undefined> {
    for (let isFirst = true; ; isFirst = false) {
      const found = await this.#run<[string, string[]] | null>(HOLD, id, [holder, ms]);
      if (found) return { record: found[0], holders: found[1] };
      if (ms === 0) return undefined;
      // A client that hears "unknown session" gives it up for good, so do not say it too early.
      if (isFirst) await this.#checkIfEmptied();
      if (performance.now() >= this.#recoveryEnds) return undefined;
      await sleep(RECOVERY_POLL_MS);
    }
  }

  async write(id: string, record: string): Promise<void> {
    await this.#run(WRITE, id, [record]);
  }

  subscribe(
    id: string,
    key: string,
    uri: string,
    max: number,
  ): ReturnType<SessionStore['subscribe']> {
    return this.#run(SUBSCRIBE, id, [key, uri, max]);
  }

  async unsubscribe(id: string, key: string): Promise<void> {
    await this.#send(['HDEL', this.#subscriptionsKey(id), key]);
  }

  subscriptions(id: string): Promise<string[]> {
    return this.#send(['HVALS', this.#subscriptionsKey(id)]);
  }

  async restore(
    id: string,
    record: string,
    subscriptions: ReadonlyMap<string, string>,
    { idleMs, max }: SessionPolicy,
  ): Promise<boolean> {
    const args = [record, idleMs, max, this.#mayBeStale, ...[...subscriptions].flat()];
    try {
      return (await this.#run(RESTORE, id, args)) === 1;
    } catch (error) {
      this.#leftStale ||= this.#mayBeStale;
      throw error;
    }
  }

  async delete(id: string): Promise<void> {
    await this.#run(DELETE, id, []);
  }

  #subscriptionsKey(id: string): string {
    return `${this.#keyPrefix}subscriptions:${id}`;
  }

  /** Sends the script itself: retrying one that Redis has forgotten would put calls out of order. */
  #run<Reply>(script: string, id: string, args: unknown[], send = this.#send): Promise<Reply> {
    const prefix = this.#keyPrefix;
    const keys = [
      `${prefix}session:${id}`,
      this.#subscriptionsKey(id),
      `${prefix}sessions`,
      `${prefix}ended`,
    ];
    return send(['EVAL', script, String(keys.length), ...keys, id, ...args.map(String)]);
  }
}
