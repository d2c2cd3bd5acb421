import type { Auth, TenantOf } from '../base/auth.ts';
import { attempt } from '../base/awaitable.ts';
import { mask, notFound, type Report } from '../base/errors.ts';
import type { Limits, SubscriptionEvent } from '../base/options.ts';
import { SharedQuota, subscriptionSize } from '../base/quota.ts';
import type { Change, ChangeFeed } from '../dispatch/change-feed.ts';
import type { Access } from '../features/resources/access.ts';
import type { ResourceEntry, Values } from '../features/resources/entry.ts';
import type { RegistryFollower, ResourceRegistry, Route } from '../features/resources/registry.ts';
import { validate } from '../features/resources/validate.ts';
import type { DelegatedSubscriptions } from './delegation/delegated-subscriptions.ts';
import { type Receiver, Subscription } from './subscription.ts';
import type { Topic } from './topic-index.ts';
import type { Topics } from './topics.ts';

interface SubscriptionParts {
  readonly registry: ResourceRegistry;
  readonly access: Access;
  readonly topics: Topics;
  readonly delegated: DelegatedSubscriptions;
  readonly feed: ChangeFeed;
  readonly tenantOf: TenantOf;
  readonly limits: Limits;
  readonly onSubscribe: Hook;
  readonly onUnsubscribe: Hook;
  readonly report: Report;
}

type Hook = ((subscription: SubscriptionEvent) => unknown) | undefined;

/** This process's subscriptions: which topic each belongs to, as resources come and go. */
export class Subscriptions implements RegistryFollower {
  /** How many are active. */
  count = 0;
  readonly #parts: SubscriptionParts;
  readonly #bytes: SharedQuota;
  /** Subscriptions to URIs that no entry serves at present. */
  readonly #unrouted = new Set<Subscription>();
  /** Subscriptions whose route may have changed in this tick. */
  #stale: Set<Subscription> | 'all' | undefined;

  constructor(parts: SubscriptionParts) {
    this.#parts = parts;
    this.#bytes = new SharedQuota(parts.limits, 'subscriptionBytes');
    parts.registry.follow(this);
    parts.feed.read((change) => this.#announce(change));
  }

  /** The spelling under which a URI is served. */
  spelling(uri: string): string {
    return this.#parts.registry.spelling(uri);
  }

  /** The route and values of a URI that the caller may subscribe to. Nothing, where that is for a delegate to say. */
  async authorize(uri: string, auth: Auth | undefined): Promise<[Route, Values] | undefined> {
    const route = this.#parts.registry.route(uri);
    if (!route && this.#parts.delegated.mayServe(uri)) return undefined;
    if (!route) throw notFound(uri);
    return [route, await this.#parts.access.authorizeUpdates(route, auth)];
  }

  /** Throws unless there is memory for subscriptions to all of `uris`. */
  demandRoom(uris: readonly string[], auth: Auth | undefined): void {
    if (uris.length === 0) return;
    this.#bytes.demand(
      uris.reduce((sum, uri) => sum + subscriptionSize(uri), 0),
      auth?.subject,
    );
  }

  /** Counts other memory that subscriptions keep alive, or throws. Gives the function that frees it. */
  takeRoom(bytes: number, auth: Auth | undefined): () => void {
    this.#bytes.demand(bytes, auth?.subject);
    this.#bytes.add(bytes, auth?.subject);
    return () => this.#bytes.add(-bytes, auth?.subject);
  }

  /** Makes a subscription, which takes up room until `end`. */
  create(subscriber: Receiver, uri: string): Subscription {
    this.#bytes.add(subscriptionSize(uri), subscriber.auth?.subject);
    return new Subscription(subscriber, uri);
  }

  /** Starts a new subscription. If this rejects, the caller ends it. */
  async begin(subscription: Subscription): Promise<void> {
    const { uri, subscriber } = subscription;
    const allowed = await this.authorize(uri, subscriber.auth);
    if (subscription.state === 'ended') return;
    if (this.#parts.registry.route(uri)?.entry !== allowed?.[0].entry)
      return this.begin(subscription);
    if (allowed) {
      await this.#join(subscription, ...allowed);
    } else {
      this.#unrouted.add(subscription);
      await this.#parts.delegated.begin(subscription);
    }
    this.#activate(subscription);
  }

  /** Starts a subscription that was accepted earlier, and so cannot be refused. */
  async resume(subscription: Subscription): Promise<void> {
    this.#unrouted.add(subscription);
    await this.#settle(subscription, this.#parts.registry.route(subscription.uri));
    this.#activate(subscription);
  }

  end(subscription: Subscription): void {
    const wasActive = subscription.state === 'active';
    const starting = subscription.topic?.watch?.starting;
    subscription.state = 'ended';
    this.#leave(subscription);
    this.#unrouted.delete(subscription);
    const free = () =>
      this.#bytes.add(-subscriptionSize(subscription.uri), subscription.subscriber.auth?.subject);
    // Or a client that subscribes and leaves, over and over, would pile up watches that are slow to start.
    if (starting && !wasActive) starting.then(free, free);
    else free();
    if (!wasActive) return;
    this.count--;
    this.#callHook(this.#parts.onUnsubscribe, subscription);
  }

  willAdd(entry: ResourceEntry): void {
    const { topics } = this.#parts;
    if (topics.index.isEmpty && this.#unrouted.size === 0) return;
    this.#reconsider(
      entry.isTemplate || entry.isPrefix ? 'all' : subscriptionsOf(topics.at(entry.key)),
    );
  }

  removed(entry: ResourceEntry): void {
    for (const topic of this.#parts.topics.index.matching(entry)) {
      topic.watch?.stop();
      this.#reconsider(subscriptionsOf(topic));
    }
  }

  /** Tells the subscribers whom a change concerns. */
  #announce(change: Change): void {
    const { topics, tenantOf } = this.#parts;
    const { tenant } = change;
    for (const topic of topics.affectedBy(change)) {
      for (const holder of topic.holders) {
        if (!(holder instanceof Subscription)) continue;
        const { subscriber } = holder;
        if (tenant === undefined || tenantOf(subscriber.auth) === tenant)
          subscriber.changed(holder);
      }
    }
  }

  /** Routes subscriptions again at the end of the tick, once for any number of registrations. */
  #reconsider(subscriptions: Iterable<Subscription> | 'all'): void {
    if (!this.#stale) queueMicrotask(() => this.#reroute());
    this.#stale = subscriptions === 'all' ? 'all' : (this.#stale ?? new Set());
    if (this.#stale === 'all' || subscriptions === 'all') return;
    for (const subscription of subscriptions) this.#stale.add(subscription);
  }

  #reroute(): void {
    const routed =
      this.#stale === 'all' ? [...this.#parts.topics.index].flatMap(subscriptionsOf) : this.#stale;
    this.#stale = undefined;
    for (const subscription of [...(routed ?? []), ...this.#unrouted]) {
      if (subscription.state === 'ended') continue;
      const route = this.#parts.registry.route(subscription.uri);
      if (route?.entry !== subscription.route?.entry)
        this.#move(subscription, route).catch(this.#parts.report);
    }
  }

  /** Gives a subscription its URI's new owner, and tells a subscriber who may see the old or the new. */
  async #move(subscription: Subscription, route: Route | undefined): Promise<void> {
    const { subscriber, route: former, topic } = subscription;
    const sawFormer =
      former && topic && this.#parts.access.allowsUpdates(former, subscriber.auth, topic.params);
    this.#leave(subscription);
    this.#unrouted.add(subscription);
    if ((await this.#settle(subscription, route)) || (await sawFormer)) subscription.grant();
  }

  /** Puts an unrouted subscription under `route`, if its values fit. Tells whether its subscriber may see it. */
  async #settle(subscription: Subscription, route: Route | undefined): Promise<boolean> {
    const { access, report } = this.#parts;
    const isOvertaken = () => subscription.state === 'ended' || subscription.route !== route;
    subscription.route = route;
    if (!route) return !isOvertaken() && this.#parts.delegated.adopt(subscription);

    const params = await attempt<Values | undefined>(
      () => validate(route),
      (error) => void mask(error, report),
    );
    const allowed =
      params !== undefined &&
      (await access.allowsUpdates(route, subscription.subscriber.auth, params));
    if (!params || isOvertaken()) return false;
    // Nothing marks an unrouted subscription as stale when its resource is removed meanwhile.
    const current = this.#parts.registry.route(route.uri);
    if (current?.entry !== route.entry) return this.#settle(subscription, current);

    // A subscriber who is denied now may be allowed by the next change, so the watch runs regardless.
    await this.#join(subscription, route, params)?.catch(report);
    return allowed;
  }

  /** Puts a subscription in its topic, and gives the wait for that topic's watch. */
  #join(subscription: Subscription, route: Route, params: Values): Promise<void> | undefined {
    const { topics } = this.#parts;
    subscription.route = route;
    subscription.topic = topics.hold(route, params, subscription);
    this.#unrouted.delete(subscription);
    return topics.watch(subscription.topic);
  }

  #leave(subscription: Subscription): void {
    const { topic } = subscription;
    subscription.topic = undefined;
    if (topic) this.#parts.topics.release(topic, subscription);
    else this.#parts.delegated.release(subscription);
  }

  #activate(subscription: Subscription): void {
    if (subscription.state === 'ended') return;
    this.count++;
    subscription.activate();
    this.#callHook(this.#parts.onSubscribe, subscription);
  }

  #callHook(hook: Hook, { uri, subscriber }: Subscription): void {
    if (hook) attempt(() => hook({ uri, auth: subscriber.auth }), this.#parts.report);
  }
}

function subscriptionsOf(topic: Topic | undefined): Subscription[] {
  return [...(topic?.holders ?? [])].filter((holder) => holder instanceof Subscription);
}
