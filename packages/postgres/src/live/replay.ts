import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../database/database.ts';
import { POOL_USER } from '../database/identity.ts';
import type { ChannelEvents } from './channel.ts';

const PAUSE_MS = 50;
/** Past this many changes, all subscribers are told instead. */
const MOST_HELD = 10_000;

const ask = async (database: Database, text: string, ...values: string[]) =>
  String(await database.as(POOL_USER, ({ query }) => query(text, values)));

/**
 * Holds back what the primary says until the standby that serves the reads has replayed it.
 * Told any sooner, a subscriber would read the old row, and never hear again.
 */
export class Replay implements ChannelEvents {
  readonly report: ChannelEvents['report'];
  readonly #primary: Database;
  readonly #standby: Database;
  readonly #events: ChannelEvents;
  #held: string[] = [];
  #hasGap = false;
  #isRunning = false;
  #isClosed = false;

  constructor(primary: Database, standby: Database, events: ChannelEvents) {
    this.#primary = primary;
    this.#standby = standby;
    this.#events = events;
    this.report = events.report;
  }

  readonly heard = (payload: string): void => {
    if (this.#held.length < MOST_HELD) this.#held.push(payload);
    else this.#hasGap = true;
    void this.#passOn();
  };

  readonly resumed = (): void => {
    this.#hasGap = true;
    void this.#passOn();
  };

  close(): void {
    this.#isClosed = true;
  }

  async #passOn(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#held.length > 0 || this.#hasGap) {
      const [held, hasGap] = [this.#held, this.#hasGap];
      [this.#held, this.#hasGap] = [[], false];
      await this.#catchUp();
      if (hasGap) this.#events.resumed();
      else for (const payload of held) this.#events.heard(payload);
    }
    this.#isRunning = false;
  }

  async #catchUp(): Promise<void> {
    const hasReplayed = 'select (not pg_is_in_recovery() or pg_last_wal_replay_lsn() >= $1)::text';
    let position: string | undefined;
    while (!this.#isClosed) {
      try {
        position ??= await ask(this.#primary, 'select pg_current_wal_lsn()::text');
        if ((await ask(this.#standby, hasReplayed, position)) === 'true') return;
      } catch {
        // `Database` has reported the outage, and nothing can be read during it.
      }
      await sleep(PAUSE_MS, undefined, { ref: false });
    }
  }
}
