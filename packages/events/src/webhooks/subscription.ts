import { setTimeout as sleep } from 'node:timers/promises';
import type { ExtensionContext, KeptCaller, ResourceError } from '@mcp-resources/server';
import { eventAfter, inDoubt, isAhead } from '../cursor.ts';
import { toWire } from '../errors.ts';
import type { Follower } from '../follower.ts';
import type { WebhookSettings } from '../options.ts';
import { type Failure, type Message, messageOf, post } from './post.ts';

const ATTEMPTS = 5;
/** With these, an endpoint turns down one message for good. */
const FINAL_STATUSES: readonly unknown[] = [410, 413];
/** How long deliveries are also signed with the secret that a refresh replaced. */
const ROTATION_MS = 60_000;

/** What never changes in a subscription. */
export interface Identity {
  readonly id: string;
  readonly principal: string;
  readonly url: URL;
  readonly uri: string;
}

/** What each `events/subscribe` gives it anew. */
export interface Grant {
  readonly caller: KeptCaller;
  readonly follower: Follower;
  readonly secret: string;
  readonly ttlMs: number;
  readonly broadcast: ExtensionContext['broadcast'];
  /** Orders the grants of different replicas. */
  readonly stamp: string;
}

/** One webhook subscription. It delivers one event at a time, so its cursor passes only what was taken. */
export class Subscription {
  readonly identity: Identity;
  /** Once true, only its termination is still to be delivered. */
  isEnding = false;
  readonly #settings: WebhookSettings;
  readonly #closing = new AbortController();
  /** The position up to which the endpoint has answered. */
  #cursor: string;
  #grant: Grant | undefined;
  #formerSecret: { secret: string; until: number } | undefined;
  #expiry: NodeJS.Timeout | undefined;
  #state: string | undefined;
  /** The event that is on its way, or that waits for a change or a refresh after its retries. */
  #pending: { message: Message; cursor: string } | undefined;
  /** Whether the state changed while that event was on its way. The client may have read either. */
  #isOvertaken = false;
  #isSending = false;
  #lastDeliveryAt: string | undefined;
  #failing: { lastError: Failure; failedSince: string } | undefined;

  constructor(identity: Identity, cursor: string, settings: WebhookSettings, onClosed: () => void) {
    this.identity = identity;
    this.#cursor = cursor;
    this.#settings = settings;
    this.#closing.signal.addEventListener('abort', onClosed);
  }

  get grant(): Grant | undefined {
    return this.#grant;
  }

  /** For a subscribe's answer. An event that is on its way may reach the client before or after that. */
  get watermark(): string {
    return this.#pending || this.#isOvertaken ? inDoubt(this.#cursor) : this.#cursor;
  }

  /** The furthest position that the client may have been told of, or is owed. */
  get reached(): string {
    const sent = this.#pending?.cursor ?? this.#cursor;
    return this.#isOvertaken ? inDoubt(sent, 1) : sent;
  }

  get deliveryStatus(): object {
    const active = this.#isSending || !this.#pending;
    return { active, lastDeliveryAt: this.#lastDeliveryAt, lastError: null, ...this.#failing };
  }

  /** Goes on as the grant's caller, whose token may be newer. */
  renew(grant: Grant, given: string | null | undefined): void {
    const former = this.#grant;
    this.#grant = grant;
    former?.caller.release();
    if (former && former.secret !== grant.secret)
      this.#formerSecret = { secret: former.secret, until: Date.now() + ROTATION_MS };
    // The client has the event whose answer was lost, or some from another replica.
    if (given && isAhead(given, this.#cursor)) {
      this.#cursor = given;
      this.#pending = this.#state = undefined;
    }
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.close(), grant.ttlMs).unref();

    void grant.follower.run({ saw: (state) => this.saw(state) }).then(async (termination) => {
      if (this.#grant !== grant) return;
      if (termination) await this.#terminate(termination);
      this.close();
    });
    void this.#flush();
  }

  saw(state: string): void {
    if (state === this.#state) return;
    this.#state = state;
    this.#isOvertaken ||= this.#pending !== undefined;
    void this.#flush();
  }

  /**
   * The replica that had this subscription may have sent events that its cursor left out. Then it is
   * unknown what the client last read, and their ids are used up, so one more event follows them.
   */
  catchUp(reached: string): void {
    if (!isAhead(reached, this.reached)) return;
    this.#cursor = inDoubt(reached);
    this.#pending = undefined;
    void this.#flush();
  }

  close(): void {
    clearTimeout(this.#expiry);
    this.#closing.abort();
    this.#grant?.caller.release();
  }

  /** An event that has used up its retries is kept for another round, so that no change is lost. */
  async #flush(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    for (let next = this.#next(); next; next = this.#next()) {
      const isWanted = () => this.#pending === next;
      const isAnswered = await this.#deliver(next.message, isWanted);
      if (!isWanted()) continue;
      if (!isAnswered) break;
      this.#cursor = next.cursor;
      this.#pending = undefined;
    }
    this.#isSending = false;
  }

  #next() {
    if (this.isEnding || this.#closing.signal.aborted) return undefined;
    if (this.#pending || !this.#state) return this.#pending;
    const state = this.#state;
    const after = (cursor: string) => eventAfter(cursor, state, this.identity.uri);
    const event =
      after(this.#cursor) ?? (this.#isOvertaken ? after(inDoubt(this.#cursor)) : undefined);
    this.#isOvertaken = false;
    this.#pending = event && { message: messageOf(event), cursor: event.cursor };
    return this.#pending;
  }

  async #terminate(error: ResourceError): Promise<void> {
    this.isEnding = true;
    this.#pending = undefined;
    this.#grant?.caller.release();
    await this.#deliver(messageOf({ type: 'terminated', error: toWire(error) }), () => true);
  }

  /** Tells whether the endpoint took the message, or refused it for good. */
  async #deliver(message: Message, isWanted: () => boolean): Promise<boolean> {
    const { signal } = this.#closing;
    for (let attempt = 1; isWanted() && !signal.aborted; attempt++) {
      const target = { ...this.identity, secrets: this.#secrets() };
      const { failure, status } = await post(target, message, this.#settings, signal);
      const now = new Date().toISOString();
      this.#failing = failure && { failedSince: now, ...this.#failing, lastError: failure };
      if (!failure) this.#lastDeliveryAt = now;
      if (!failure || FINAL_STATUSES.includes(status)) return true;
      if (attempt === ATTEMPTS) break;
      const waitMs = this.#settings.retryMs * 4 ** (attempt - 1);
      await sleep(waitMs, undefined, { signal, ref: false }).catch(() => {});
    }
    return false;
  }

  #secrets(): string[] {
    const former = this.#formerSecret;
    const secrets = [this.#grant?.secret, former && Date.now() < former.until && former.secret];
    return secrets.filter((secret) => typeof secret === 'string');
  }
}
