import { Connection, type Send } from './connection.ts';
import type { Target } from './target.ts';

const FIRST_RETRY_MS = 50;
export const LONGEST_RETRY_MS = 500;

export interface LinkEvents {
  /** Readies a new connection, before anything else uses it. */
  prepare(connection: Connection): Promise<void>;
  /** Says that a connection is ready. */
  up(): void;
  /** Says that there is no connection, each time the reason is a new one. */
  down(error: Error, wasUp: boolean): void;
}

/** The way to Redis: one connection after another, for as long as it is open. */
export class Link {
  readonly #target: Target;
  readonly #timeoutMs: number;
  readonly #events: LinkEvents;
  /** The newest connection, ready or not. */
  #connection: Connection | undefined;
  /** Why commands cannot be sent, if they cannot. */
  #fault: Error | undefined = new Error('Redis is not connected yet');
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(target: Target, timeoutMs: number, events: LinkEvents) {
    this.#target = target;
    this.#timeoutMs = timeoutMs;
    this.#events = events;
  }

  get isUp(): boolean {
    return !this.#fault;
  }

  /** Connects, or rejects. From then on it reconnects by itself. */
  async connect(): Promise<void> {
    let lost: Error | undefined;
    const connection = new Connection(this.#target, this.#timeoutMs, (error) => {
      lost = error;
      if (!this.#fault) this.#retryAfter(error, FIRST_RETRY_MS);
    });
    this.#connection = connection;
    try {
      await connection.open();
      await this.#events.prepare(connection);
    } catch (error) {
      connection.drop(error);
      throw error;
    }
    if (lost) throw lost;
    this.#fault = undefined;
    this.#events.up();
  }

  /** Rejects at once while Redis is away. */
  readonly send: Send = (command) =>
    this.#connection && !this.#fault ? this.#connection.send(command) : Promise.reject(this.#fault);

  /** Gives up a connection that has refused something that we cannot do without. */
  reset(cause: unknown): void {
    if (!this.#fault) this.#connection?.drop(cause);
  }

  close(): void {
    this.#closed = true;
    this.#fault = new Error('The Redis backplane is closed');
    clearTimeout(this.#retry);
    this.#connection?.drop('the backplane is closed');
  }

  #retryAfter(error: Error, ms: number): void {
    if (this.#closed) return;
    const wasUp = this.isUp;
    const isNews = error.message !== this.#fault?.message;
    this.#fault = error;
    const retry = () =>
      this.connect().catch((next) => this.#retryAfter(next, Math.min(ms * 2, LONGEST_RETRY_MS)));
    // The jitter keeps replicas from all knocking at once.
    this.#retry = setTimeout(retry, ms * (0.5 + Math.random() / 2)).unref();
    if (isNews) this.#events.down(error, wasUp);
  }
}
