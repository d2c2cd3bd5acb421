import type { RedisClientType } from '@redis/client';
import type { Target } from './target.ts';

/** The watchdog counts beats and not time, so that a stall of this process is not blamed on Redis. */
const BEATS_PER_TIMEOUT = 4;
const BEATS_BEFORE_PING = 2;

/** Sends one command, and gives its reply. */
export type Send = <Reply>(command: string[]) => Promise<Reply>;

/**
 * One connection, from its first byte to its first fault. It notices a link that has gone silent,
 * and keeps the process alive only while a caller waits for it.
 */
export class Connection {
  readonly #client: RedisClientType;
  readonly #address: string;
  readonly #onLost: (error: Error) => void;
  readonly #watchdog: NodeJS.Timeout;
  #waiting = 0;
  #silentBeats = 0;
  #fault: Error | undefined;

  constructor(target: Target, timeoutMs: number, onLost: (error: Error) => void) {
    this.#client = target.createClient();
    this.#address = target.address;
    this.#onLost = onLost;
    this.#client.on('error', (error) => this.drop(error));
    this.#watchdog = setInterval(
      () => this.#beat(timeoutMs),
      timeoutMs / BEATS_PER_TIMEOUT,
    ).unref();
  }

  async open(): Promise<void> {
    await this.#await(this.#client.connect());
  }

  subscribe(channel: string, listener: (message: string) => void): Promise<void> {
    return this.#await(this.#client.subscribe(channel, listener));
  }

  readonly send: Send = (command) => this.#await(this.#client.sendCommand(command));

  /** Ends the connection, and fails every command that is under way. */
  drop(cause: unknown): void {
    if (this.#fault) return;
    this.#fault = new Error(`Redis at ${this.#address} is unavailable: ${describe(cause)}`);
    clearInterval(this.#watchdog);
    this.#client.destroy();
    this.#onLost(this.#fault);
  }

  async #await<Reply>(reply: Promise<Reply>): Promise<Reply> {
    if (this.#waiting++ === 0) {
      this.#silentBeats = 0;
      this.#client.ref();
    }
    try {
      return await reply;
    } catch (error) {
      if (isDemotion(error)) this.drop(error);
      throw (
        this.#fault ?? new Error(`Redis at ${this.#address} refused a command: ${describe(error)}`)
      );
    } finally {
      this.#silentBeats = 0;
      if (--this.#waiting === 0) this.#client.unref();
    }
  }

  #beat(timeoutMs: number): void {
    this.#silentBeats++;
    if (this.#waiting > 0) {
      if (this.#silentBeats > BEATS_PER_TIMEOUT) this.drop(`no answer in ${timeoutMs} ms`);
    } else if (this.#silentBeats >= BEATS_BEFORE_PING) {
      this.send(['PING']).catch((error) => this.drop(error));
    }
  }
}

/** A primary that was demoted stays connected, but the address now leads to its successor. */
export function isDemotion(error: unknown): boolean {
  return describe(error).includes('READONLY');
}

/** Redis quotes the arguments of a command that it does not know, and a password may be one. */
function describe(cause: unknown): string {
  if (cause instanceof AggregateError) return describe(cause.errors[0]);
  const text = cause instanceof Error ? cause.message : String(cause);
  if (/^(MOVED|CROSSSLOT|CLUSTERDOWN) /.test(text)) return 'Redis Cluster is not supported';
  return text.replace(/,? with args beginning with.*/s, '');
}
