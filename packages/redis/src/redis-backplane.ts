import type { Backplane, BackplaneListener } from '@mcp-resources/server/backplane';
import { type Connection, isDemotion } from './connection.ts';
import { decodeSignal, encodeSignal } from './control.ts';
import { Link, LONGEST_RETRY_MS } from './link.ts';
import { type RedisBackplaneOptions, readSettings, type Settings } from './options.ts';
import { GAP, Outbox, type Outgoing } from './outbox.ts';
import { RedisSessionStore } from './session-store.ts';
import { SharedSecrets } from './shared-secrets.ts';
import { findTarget, type Target } from './target.ts';

/** How often the secrets are renewed, which also shows whether Redis was emptied or demoted. */
const RENEWAL_MS = 30_000;

/**
 * Joins this process to every other with the same Redis and prefix. Pass the result as the
 * `backplane` of one server, which closes it. Rejects when Redis cannot be reached; later outages
 * go to the server's `onError`, and mend by themselves. An idle backplane keeps no process alive.
 */
export async function redisBackplane(options: RedisBackplaneOptions): Promise<Backplane> {
  const settings = readSettings(options);
  const backplane = new RedisBackplane(findTarget(options, settings), settings);
  await backplane.start();
  return backplane;
}

class RedisBackplane implements Backplane {
  readonly sessions: RedisSessionStore;
  readonly #listeners = new Set<BackplaneListener>();
  readonly #messageChannel: string;
  readonly #controlChannel: string;
  /** Time enough for any replica to find a Redis that is back. */
  readonly #recoveryMs: number;
  readonly #link: Link;
  readonly #outbox: Outbox;
  readonly #secrets: SharedSecrets;
  /** The server, which stops listening before it closes the backplane but must hear how that went. */
  #owner: BackplaneListener | undefined;
  #runId: string | undefined;
  #renewal: NodeJS.Timeout | undefined;
  #lingering: NodeJS.Timeout | undefined;
  #onUp: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(target: Target, { timeoutMs, maxHeldSize }: Settings) {
    this.#messageChannel = target.messageChannel;
    this.#controlChannel = target.controlChannel;
    this.#recoveryMs = timeoutMs + LONGEST_RETRY_MS;
    this.#secrets = new SharedSecrets(target);
    this.#outbox = new Outbox(maxHeldSize, (message) => this.#transmit(message));
    this.#link = new Link(target, timeoutMs, {
      prepare: (connection) => this.#prepare(connection),
      up: () => {
        this.#outbox.resume();
        this.#gap();
        clearTimeout(this.#lingering);
        this.#onUp?.();
      },
      down: (error, wasUp) => {
        this.#outbox.pause();
        // It took our changes all the same, and passed none on to its successor.
        if (isDemotion(error)) void this.#outbox.add(GAP);
        // Each new reason for one outage comes here.
        if (wasUp) for (const listener of this.#listeners) listener.down();
        this.#report(error);
      },
    });
    this.sessions = new RedisSessionStore(this.#link.send, target.keyPrefix, () =>
      this.#renewSecrets(),
    );
  }

  get secrets(): readonly string[] {
    return this.#secrets.list;
  }

  get isUp(): boolean {
    return this.#link.isUp;
  }

  async start(): Promise<void> {
    await this.#link.connect();
    this.#renewal = setInterval(() => this.#renewSecrets(), RENEWAL_MS).unref();
  }

  async publish(message: string): Promise<void> {
    await this.#outbox.add(message);
    if (!this.#outbox.holding || this.#closing) return;
    // A process with nothing left to do gives Redis a moment to come back for its last change.
    clearTimeout(this.#lingering);
    this.#lingering = setTimeout(() => {}, this.#recoveryMs);
  }

  async relay(message: string): Promise<void> {
    this.#outbox.flush();
    await this.#link.send(['PUBLISH', this.#messageChannel, message]);
  }

  listen(listener: BackplaneListener): () => void {
    this.#listeners.add(listener);
    this.#owner = listener;
    return () => this.#listeners.delete(listener);
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    clearInterval(this.#renewal);
    clearTimeout(this.#lingering);
    // Its reply comes after those of all the calls already made, and shows a demotion.
    await this.#renewSecrets();
    await this.#outbox.settled();
    if (this.#outbox.holding) {
      await new Promise<void>((resolve) => {
        this.#onUp = resolve;
        this.#lingering = setTimeout(resolve, this.#recoveryMs);
      });
      await this.#outbox.settled();
    }
    this.#outbox.pause();
    this.#link.close();
    if (this.#outbox.holding) {
      this.#owner?.error(
        new Error('Closed while Redis was away: some changes did not reach the other replicas'),
      );
    }
  }

  /** Tries all that the backplane needs, so that a Redis that would refuse some of it is never "back". */
  async #prepare(connection: Connection): Promise<void> {
    const isFirst = this.secrets.length === 0;
    await connection.subscribe(this.#controlChannel, (text) => this.#obey(text, connection));
    await connection.subscribe(this.#messageChannel, (message) => {
      for (const listener of this.#listeners) listener.message(message);
    });
    await this.sessions.probe(connection.send);
    await this.#secrets.merge(connection.send);
    await connection.send(['PUBLISH', this.#controlChannel, encodeSignal('secrets')]);

    // An access list may well forbid INFO, and all else works without it.
    const info = await connection.send<string>(['INFO', 'server']).catch(() => '');
    const runId = /run_id:(\w+)/.exec(info)?.[1];
    const mayHaveRestarted = runId === undefined || runId !== this.#runId;
    if (!isFirst) this.sessions.recover(this.#recoveryMs, mayHaveRestarted);
    this.#runId = runId;
  }

  async #transmit(message: Outgoing): Promise<void> {
    try {
      await this.#link.send(
        message === GAP
          ? ['PUBLISH', this.#controlChannel, encodeSignal('gap')]
          : ['PUBLISH', this.#messageChannel, message],
      );
    } catch (error) {
      this.#link.reset(error);
      throw error;
    }
  }

  #obey(text: string, connection: Connection): void {
    const signal = decodeSignal(text);
    if (!signal) {
      this.#report(new Error(`Skipped a foreign or malformed message on ${this.#controlChannel}`));
      return;
    }
    void this.#renewSecrets(connection);
    if (signal !== 'gap') return;
    this.sessions.expectRestores(this.#recoveryMs);
    // A link that is still coming up can restore nothing, and brings a gap of its own.
    if (this.#link.isUp) this.#gap();
  }

  /** If Redis lacks a secret that it had, it was emptied, and so the sessions are gone too. */
  async #renewSecrets({ send }: Pick<Link, 'send'> = this.#link): Promise<void> {
    try {
      if (await this.#secrets.merge(send)) this.sessions.expectRestores(this.#recoveryMs);
    } catch (error) {
      this.#link.reset(error);
    }
  }

  #gap(): void {
    for (const listener of this.#listeners) listener.gap();
  }

  #report(error: Error): void {
    for (const listener of this.#listeners) listener.error(error);
  }
}
