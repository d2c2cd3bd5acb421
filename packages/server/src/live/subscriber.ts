import { notification } from '@mcp-resources/protocol/wire';
import { uriKey } from '@mcp-resources/uri-template/spelling';
import type { Auth } from '../base/auth.ts';
import { type Awaitable, within } from '../base/awaitable.ts';
import { shuttingDown } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { overLimit } from '../base/quota.ts';
import type { ListKind } from '../dispatch/change-feed.ts';
import { type Callers, Recipient, type SubscriberOrigin } from './callers.ts';
import type { ListChanges } from './list-changes.ts';
import type { Output, Receiver, Subscription } from './subscription.ts';
import type { Subscriptions } from './subscriptions.ts';
import type { LiveServices } from './topics.ts';

/** How long a graceful end waits for the access rules to clear the last changes. */
const LAST_VERDICTS_MS = 500;

const UPDATED = 'notifications/resources/updated';

/** The services, with all that a subscriber hears through. */
export interface SubscriberParts extends LiveServices {
  readonly subscriptions: Subscriptions;
  readonly listChanges: ListChanges;
  readonly callers: Callers;
}

/** One receiver of notifications: a listen request, or a legacy session. */
export class Subscriber implements Receiver {
  /** By `uriKey`, so that subscribing twice is subscribing once. */
  readonly subscriptions = new Map<string, Subscription>();
  readonly origin: SubscriberOrigin;
  lists: readonly ListKind[] = [];
  readonly #parts: SubscriberParts;
  readonly #meta: JsonObject | undefined;
  #auth: Auth | undefined;
  #output: Output | undefined;
  /** What changed while nothing could be sent. Being a set, it never outgrows the subscriptions. */
  #pending: Set<Subscription | ListKind> | undefined;
  /** The access rules' answers that changes are waiting for. */
  #verdicts: Set<PromiseLike<void>> | undefined;
  /** The subscriptions that are served under another spelling, by the key of that one. */
  #respelt: Map<string, Subscription> | undefined;
  #recipient: Recipient | undefined;
  #closed = false;

  /** Notifications are held until `attach`. Each carries `meta`. */
  constructor(
    parts: SubscriberParts,
    auth: Auth | undefined,
    origin: SubscriberOrigin,
    meta?: JsonObject,
  ) {
    this.origin = origin;
    this.#parts = parts;
    this.#auth = auth;
    this.#meta = meta;
  }

  /** While it is attached, its output's token governs what it hears. */
  get auth(): Auth | undefined {
    return this.#output ? this.#output.auth : this.#auth;
  }

  set auth(auth: Auth | undefined) {
    this.#auth = auth;
  }

  get output(): Output | undefined {
    return this.#output;
  }

  /** Starts to hear of changes to these lists. */
  follow(lists: readonly ListKind[]): Awaitable<void> {
    if (this.#closed) return;
    this.lists = lists;
    return this.#parts.listChanges.join(this);
  }

  async becomeReachable(): Promise<unknown> {
    if (!this.#closed) this.#recipient ??= new Recipient(this, this.#parts.callers);
    return this.#recipient?.address;
  }

  /** Rejects if the URI has no route, is denied, or its watch fails. */
  async subscribe(uri: string): Promise<void> {
    const { subscriptions, limits } = this.#parts;
    const known = this.#find(uri);
    try {
      if (!known && this.subscriptions.size >= limits.subscriptions)
        throw overLimit(limits, 'subscriptions');
      if (!known) subscriptions.demandMemory([uri], this.auth);
    } catch (refusal) {
      // Even at a limit, what is denied has to look absent.
      await subscriptions.authorize(uri, this.auth);
      throw refusal;
    }
    if (known) return subscriptions.authorize(uri, this.auth).then(() => known.started);

    const subscription = this.#add(uri);
    subscription.started = subscriptions.begin(subscription).catch((error) => {
      this.#remove(subscription);
      throw error;
    });
    return subscription.started;
  }

  /** Takes over a subscription that was accepted earlier, whether or not its resource still exists. */
  async adopt(uri: string): Promise<Subscription> {
    const subscription = this.subscriptions.get(uriKey(uri)) ?? this.#add(uri);
    if (subscription.state === 'starting')
      subscription.started ??= this.#parts.subscriptions.resume(subscription);
    await subscription.started?.catch(() => {});
    return subscription;
  }

  isSubscribed(uri: string): boolean {
    return this.subscriptions.get(uriKey(uri))?.state === 'active';
  }

  /** The spelling in which a URI was subscribed, if it was. */
  heldAs(uri: string): string | undefined {
    return this.#find(uri)?.uri;
  }

  unsubscribe(uri: string): void {
    const subscription = this.#find(uri);
    if (subscription) this.#remove(subscription);
  }

  changed(subject: Subscription | ListKind): void {
    if (this.#closed) return;
    if (typeof subject !== 'string' && subject.state !== 'active') {
      subject.miss();
    } else if (this.#output && !this.#output.full) {
      this.#deliver(subject, this.#output);
    } else {
      this.#pending ??= new Set();
      this.#pending.add(subject);
      this.#output?.waitForDrain(this);
    }
  }

  /** Sends on `output` from now on, or holds notifications if there is none. */
  attach(output: Output | undefined): void {
    this.#auth = this.auth;
    this.#output?.stopWaiting(this);
    this.#output = output;
    this.#recipient?.attached();
    this.flush();
  }

  flush(regardless = false): void {
    const output = this.#output;
    if (!output || !this.#pending) return;
    for (const subject of this.#pending) {
      if (output.full && !regardless) {
        output.waitForDrain(this);
        return;
      }
      this.#pending.delete(subject);
      this.#deliver(subject, output);
    }
  }

  /** Sends every change that it still holds, room or not, as the last thing before a graceful end. */
  drain(): Awaitable<void> {
    this.flush(true);
    if (!this.#verdicts?.size) return;
    return within(LAST_VERDICTS_MS, Promise.all(this.#verdicts)).then(() => this.flush(true));
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#pending = undefined;
    this.attach(undefined);
    this.#parts.listChanges.leave(this);
    this.#recipient?.close();
    for (const subscription of this.subscriptions.values()) this.#remove(subscription);
  }

  /** The subscription to a URI, or to one that is served under the same spelling. */
  #find(uri: string): Subscription | undefined {
    const own = this.subscriptions.get(uriKey(uri));
    if (own) return own;
    const key = this.#servedKey(uri);
    const other = this.subscriptions.get(key) ?? this.#respelt?.get(key);
    // A resource of its own may have been registered for the other spelling since.
    return other && this.#servedKey(other.uri) === key ? other : undefined;
  }

  #servedKey(uri: string): string {
    return uriKey(this.#parts.registry.spelling(uri));
  }

  #add(uri: string): Subscription {
    if (this.#closed) throw shuttingDown();
    const subscription = this.#parts.subscriptions.create(this, uri);
    this.subscriptions.set(uriKey(uri), subscription);
    const served = this.#parts.registry.spelling(uri);
    if (served !== uri) {
      subscription.servedKey = uriKey(served);
      this.#respelt = (this.#respelt ?? new Map()).set(subscription.servedKey, subscription);
    }
    return subscription;
  }

  #remove(subscription: Subscription): void {
    if (subscription.state === 'ended') return;
    this.subscriptions.delete(uriKey(subscription.uri));
    this.#respelt?.delete(subscription.servedKey ?? '');
    this.#pending?.delete(subscription);
    this.#parts.subscriptions.end(subscription);
  }

  #deliver(subject: Subscription | ListKind, output: Output): void {
    const _meta = this.#meta;
    if (typeof subject === 'string') {
      const method = `notifications/${subject}/list_changed`;
      output.send(notification(method, _meta && { _meta }));
      this.#observe(method);
      return;
    }
    const cleared = subject.clear(this.#parts.access);
    if (cleared === true) {
      subject.json ??= notification(UPDATED, { _meta, uri: subject.uri });
      output.send(subject.json);
      this.#observe(UPDATED, subject);
    } else if (cleared) {
      this.#verdicts ??= new Set();
      this.#verdicts.add(cleared);
      cleared.then(() => this.#verdicts?.delete(cleared));
    }
  }

  #observe(method: string, subscription?: Subscription): void {
    const { observers } = this.#parts;
    if (!observers.any) return;
    const { uri, route } = subscription ?? {};
    observers.emit({ type: 'delivery', method, auth: this.auth, uri, template: route?.entry.key });
  }
}
