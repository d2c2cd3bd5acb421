import type { Driver } from '../database/driver.ts';
import { AwayError } from '../errors.ts';
import { CHANNEL } from './trigger-sql.ts';

export interface ChannelEvents {
  heard(payload: string): void;
  /** It listens again after a gap, in which anything may have changed. */
  resumed(): void;
  report(error: unknown): void;
}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** The one connection that listens. Once it has opened, it comes back after any loss until closed. */
export class Channel {
  readonly opened: Promise<void>;
  readonly #driver: Driver;
  readonly #events: ChannelEvents;
  #stop: (() => unknown) | undefined;
  #retry: NodeJS.Timeout | undefined;
  #resuming: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(driver: Driver, events: ChannelEvents) {
    this.#driver = driver;
    this.#events = events;
    this.opened = this.#listen();
  }

  /** For a gap that was not this connection's: changes were heard, but could not be passed on. */
  resumeLater(): void {
    this.#resuming ??= setTimeout(() => {
      this.#resuming = undefined;
      this.#events.resumed();
    }, LONGEST_PAUSE_MS);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    clearTimeout(this.#resuming);
    await this.#stop?.();
  }

  async #listen(): Promise<void> {
    const { heard, report } = this.#events;
    const lost = (error: unknown) => {
      report(error instanceof AwayError ? error.forOperator() : error);
      this.#listenAfter(FIRST_PAUSE_MS);
    };
    this.#stop = await this.#driver.listen(CHANNEL, { heard, lost });
    if (this.#isClosed) await this.#stop();
  }

  #listenAfter(ms: number): void {
    if (this.#isClosed) return;
    const again = () => this.#listenAfter(Math.min(ms * 2, LONGEST_PAUSE_MS));
    this.#retry = setTimeout(() => this.#listen().then(this.#events.resumed, again), ms);
  }
}
