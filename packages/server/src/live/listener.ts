import type { Auth } from '../auth.ts';
import { type Awaitable, isPending } from '../awaitable.ts';
import type { Core } from '../core.ts';
import { shuttingDown } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { overLimit } from '../requests/quota.ts';
import { notification } from '../requests/wire.ts';
import type { Route } from '../resources/registry.ts';
import { uriKey } from '../resources/uri-key.ts';
import type { Line } from '../transport/line.ts';
import type { ListKind } from './list-changes.ts';
import type { Topic } from './topics.ts';

/** One listener's interest in one URI. */
export class Subscription {
  readonly listener: Listener;
  /** As the client spelt it. */
  readonly uri: string;
  state: 'starting' | 'active' | 'ended' = 'starting';
  /** Settles when the subscription is active or refused. */
  started: Promise<void> | undefined;
  /** Both are absent while no resource serves the URI. */
  route: Route | undefined;
  topic: Topic | undefined;
  /** Whether it changed while it was starting, or while the access rules were being asked. */
  missed = false;
  /** Whether the access rules are being asked about a change, or have already agreed to tell of it. */
  clearance: 'asking' | 'granted' | undefined;
  /** Its notification, which is the same every time. */
  json: string | undefined;

  constructor(listener: Listener, uri: string) {
    this.listener = listener;
    this.uri = uri;
  }
}

/** One receiver of notifications: a listen request, or a legacy session. */
export class Listener {
  auth: Auth | undefined;
  /** By `uriKey`, so that subscribing twice is subscribing once. */
  readonly subscriptions = new Map<string, Subscription>();
  readonly #core: Core;
  readonly #meta: JsonObject | undefined;
  #lists: readonly ListKind[] = [];
  #line: Line | undefined;
  /** What changed while nothing could be sent. Being a set, it never outgrows the subscriptions. */
  #pending: Set<Subscription | ListKind> | undefined;
  #closed = false;

  /** Notifications are held until `attach`. Each carries `meta`. */
  constructor(core: Core, auth: Auth | undefined, meta?: JsonObject) {
    this.#core = core;
    this.auth = auth;
    this.#meta = meta;
  }

  /** Starts to hear of changes to these lists. */
  follow(lists: readonly ListKind[]): Awaitable<void> {
    if (this.#closed) return;
    this.#lists = lists;
    return this.#core.listChanges.join(this, lists);
  }

  /** Rejects if the URI has no route, is denied, or its watch fails. */
  async subscribe(uri: string): Promise<void> {
    const { subscriptions, limits } = this.#core;
    const known = this.subscriptions.get(uriKey(uri));
    if (known || this.subscriptions.size >= limits.subscriptions) {
      // Even at the limit, what is denied has to look absent.
      await subscriptions.admit(uri, this.auth);
      if (known) return known.started;
      throw overLimit(limits, 'subscriptions');
    }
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
    subscription.started ??= this.#core.subscriptions.resume(subscription);
    await subscription.started.catch(() => {});
    return subscription;
  }

  isSubscribed(uri: string): boolean {
    return this.subscriptions.get(uriKey(uri))?.state === 'active';
  }

  unsubscribe(uri: string): void {
    const subscription = this.subscriptions.get(uriKey(uri));
    if (subscription) this.#remove(subscription);
  }

  /** Tells of a change now, or as soon as there is room. */
  changed(subject: Subscription | ListKind): void {
    if (this.#closed) return;
    if (typeof subject !== 'string' && subject.state !== 'active') {
      subject.missed = true;
    } else if (this.#line && !this.#line.full) {
      this.#tell(subject, this.#line);
    } else {
      this.#pending ??= new Set();
      this.#pending.add(subject);
      this.#line?.waitForRoom(this);
    }
  }

  /** Tells of a change that the access rules have already allowed. */
  changedAndCleared(subscription: Subscription): void {
    subscription.clearance = 'granted';
    this.changed(subscription);
  }

  /** Sends on `line` from now on, or holds notifications if there is none. */
  attach(line: Line | undefined): void {
    this.#line?.stopWaiting(this);
    this.#line = line;
    this.flush();
  }

  flush(regardless = false): void {
    const line = this.#line;
    if (!line || !this.#pending) return;
    for (const subject of this.#pending) {
      if (line.full && !regardless) {
        line.waitForRoom(this);
        return;
      }
      this.#pending.delete(subject);
      this.#tell(subject, line);
    }
  }

  /** Closes gracefully: what is still pending goes out first. */
  finish(): void {
    this.flush(true);
    this.close();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#pending = undefined;
    this.attach(undefined);
    this.#core.listChanges.leave(this, this.#lists);
    for (const subscription of this.subscriptions.values()) this.#remove(subscription);
  }

  #add(uri: string): Subscription {
    if (this.#closed) throw shuttingDown();
    const subscription = new Subscription(this, uri);
    this.subscriptions.set(uriKey(uri), subscription);
    return subscription;
  }

  #remove(subscription: Subscription): void {
    if (subscription.state === 'ended') return;
    this.subscriptions.delete(uriKey(subscription.uri));
    this.#pending?.delete(subscription);
    this.#core.subscriptions.end(subscription);
  }

  #tell(subject: Subscription | ListKind, line: Line): void {
    const _meta = this.#meta;
    if (typeof subject === 'string') {
      line.send(notification(`notifications/${subject}/list_changed`, _meta && { _meta }));
    } else if (this.#isCleared(subject)) {
      subject.json ??= notification('notifications/resources/updated', { _meta, uri: subject.uri });
      line.send(subject.json);
    }
  }

  /** Asks the access rules at delivery, since permission can be withdrawn after subscribing. */
  #isCleared(subscription: Subscription): boolean {
    const { clearance, route, topic } = subscription;
    subscription.missed = clearance === 'asking';
    if (subscription.missed) return false;
    subscription.clearance = undefined;
    if (clearance === 'granted') return true;
    if (!route || !topic) return false;

    const verdict = this.#core.access.allows(route, this.auth, topic.params);
    if (!isPending(verdict)) return verdict;
    subscription.clearance = 'asking';
    verdict.then((allowed) => {
      if (subscription.clearance !== 'asking') return;
      subscription.clearance = undefined;
      if (allowed) this.changedAndCleared(subscription);
      else if (subscription.missed) this.changed(subscription);
    });
    return false;
  }
}
