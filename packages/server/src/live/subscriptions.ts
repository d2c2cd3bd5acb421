import { uriKey } from '@mcp-resources/uri-template/spelling';
import type { Auth } from '../base/auth.ts';
import { andThen, attempt } from '../base/awaitable.ts';
import { mask, notFound } from '../base/errors.ts';
import type { SubscriptionEvent } from '../base/options.ts';
import { Quota, subscriptionSize } from '../base/quota.ts';
import type { Change } from '../dispatch/change-feed.ts';
import { Groups } from '../features/catalog/groups.ts';
import type { ResourceEntry, Values } from '../features/resources/entry.ts';
import type { RegistryFollower, Route } from '../features/resources/registry.ts';
import { validate } from '../features/resources/validate.ts';
import { type Receiver, Subscription } from './subscription.ts';
import type { LiveServices, Topic } from './topics.ts';
import { Watch } from './watch.ts';

type Hook = ((subscription: SubscriptionEvent) => unknown) | undefined;
type Hooks = { readonly onSubscribe?: Hook; readonly onUnsubscribe?: Hook };

/** This process's subscriptions, each with what serves its URI: an entry, or else a delegate. */
export class Subscriptions implements RegistryFollower {
  /** How many are active. */
  count = 0;
  readonly #services: LiveServices;
  readonly #hooks: Hooks;
  readonly #bytes: Quota;
  /** Subscriptions that are in no topic, by `uriKey`. */
  readonly #unrouted = new Groups<Subscription>();
  /** Topics whose URIs may have got another owner in this tick. */
  #stale: Set<Topic> | 'all' | undefined;

  constructor(services: LiveServices, hooks: Hooks) {
    this.#hooks = hooks;
    this.#services = services;
    this.#bytes = new Quota(services.limits, 'subscriptionBytes');
    services.registry.follow(this);
    services.feed.read((change) => this.#announce(change));
    services.delegates.onChange(() => {
      for (const subscription of this.#unrouted.all()) {
        const { route, delegated } = subscription;
        if (!route && (!delegated || delegated.isOver)) this.#move(subscription);
      }
    });
  }

  /** The route and values of a URI that the caller may subscribe to. Nothing, where that is for a delegate to say. */
  async authorize(uri: string, auth: Auth | undefined): Promise<[Route, Values] | undefined> {
    const route = this.#services.registry.route(uri);
    if (!route && this.#services.delegates.mayServe('resources', uri)) return undefined;
    if (!route) throw notFound(uri);
    return [route, await this.#services.access.authorizeUpdates(route, auth)];
  }

  /** Throws unless there is memory for subscriptions to all of `uris`. */
  demandMemory(uris: readonly string[], auth: Auth | undefined): void {
    if (uris.length === 0) return;
    this.#bytes.demand(
      uris.reduce((sum, uri) => sum + subscriptionSize(uri), 0),
      auth?.subject,
    );
  }

  /** Counts other memory that subscriptions keep alive, or throws. Gives the function that frees it. */
  takeMemory(bytes: number, auth: Auth | undefined): () => void {
    return this.#bytes.take(bytes, auth?.subject);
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
    if (this.#services.registry.route(uri)?.entry !== allowed?.[0].entry)
      return this.begin(subscription);
    if (allowed) this.#join(subscription, ...allowed);
    else this.#delegate(subscription);
    await subscription.watch?.start();
    this.#activate(subscription);
  }

  /** Starts a subscription that was accepted earlier, and so cannot be refused. */
  async resume(subscription: Subscription): Promise<void> {
    await this.#settle(subscription);
    this.#activate(subscription);
  }

  end(subscription: Subscription): void {
    const wasActive = subscription.state === 'active';
    const starting = subscription.watch?.starting;
    subscription.state = 'ended';
    this.#leave(subscription);
    const free = () =>
      this.#bytes.add(-subscriptionSize(subscription.uri), subscription.subscriber.auth?.subject);
    // Or a client that subscribes and leaves, over and over, would pile up watches that are slow to start.
    if (starting && !wasActive) starting.then(free, free);
    else free();
    if (!wasActive) return;
    this.count--;
    this.#callHook(this.#hooks.onUnsubscribe, subscription);
  }

  willAdd(entry: ResourceEntry): void {
    const { topics } = this.#services;
    if (topics.isEmpty && this.#unrouted.isEmpty) return;
    this.#reconsider(entry.isTemplate || entry.isPrefix ? 'all' : topics.at(entry.key));
  }

  removed(entry: ResourceEntry): void {
    const topics = this.#services.topics.of(entry);
    for (const { watch } of topics) watch?.stop();
    this.#reconsider(topics);
  }

  /** Tells the subscribers whom a change concerns. */
  #announce(change: Change): void {
    const { topics, tenantOf } = this.#services;
    const { tenant, visibleTo } = change;
    const tell = (holder: object) => {
      if (!(holder instanceof Subscription)) return;
      const { subscriber } = holder;
      if (tenant !== undefined && tenantOf(subscriber.auth) !== tenant) return;
      if (!visibleTo) subscriber.changed(holder);
      else andThen(visibleTo(subscriber.auth), (isTold) => isTold && subscriber.changed(holder));
    };
    for (const { holders } of topics.affectedBy(change)) holders.forEach(tell);
    if (this.#unrouted.isEmpty) return;
    if (change.type === 'uri') this.#unrouted.get(uriKey(change.uri)).forEach(tell);
    if (change.type === 'gap') this.#unrouted.all().forEach(tell);
  }

  /** Routes subscriptions again at the end of the tick, once for any number of registrations. */
  #reconsider(topics: readonly Topic[] | 'all'): void {
    if (!this.#stale) queueMicrotask(() => this.#reroute());
    this.#stale ??= new Set();
    if (topics === 'all') this.#stale = 'all';
    else if (this.#stale !== 'all') for (const topic of topics) this.#stale.add(topic);
  }

  #reroute(): void {
    const { topics, registry } = this.#services;
    const stale = this.#stale === 'all' ? topics.all() : [...(this.#stale ?? [])];
    this.#stale = undefined;
    for (const holder of [
      ...stale.flatMap(({ holders }) => [...holders]),
      ...this.#unrouted.all(),
    ]) {
      if (!(holder instanceof Subscription) || holder.state === 'ended') continue;
      if (registry.route(holder.uri)?.entry !== holder.route?.entry) this.#move(holder);
    }
  }

  /** Gives a subscription its URI's new owner, and tells a subscriber who may see the old or the new. */
  #move(subscription: Subscription): void {
    const sawFormer = subscription.isAllowed(this.#services.access);
    this.#leave(subscription);
    this.#settle(subscription)
      .then(async (seesNew) => (seesNew || (await sawFormer)) && subscription.grant())
      .catch(this.#services.report);
  }

  /** Gives a subscription to whatever serves its URI. Tells whether its subscriber may see that. */
  async #settle(subscription: Subscription): Promise<boolean> {
    const { registry, access, report } = this.#services;
    const route = registry.route(subscription.uri);
    if (!route) {
      this.#delegate(subscription);
      await subscription.watch?.ensure();
      return subscription.delegated !== undefined;
    }

    subscription.route = route;
    this.#unrouted.add(uriKey(subscription.uri), subscription);
    const params = await attempt<Values | undefined>(
      () => validate(route),
      (error) => void mask(error, report),
    );
    if (!params) return false;
    const allowed = await access.allowsUpdates(route, subscription.subscriber.auth, params);
    if (subscription.state === 'ended' || subscription.route !== route) return false;
    if (registry.route(route.uri)?.entry !== route.entry) return this.#settle(subscription);

    // A subscriber who is denied now may be allowed by the next change, so the watch runs regardless.
    this.#leave(subscription);
    this.#join(subscription, route, params);
    await subscription.watch?.ensure();
    return allowed;
  }

  #join(subscription: Subscription, route: Route, params: Values): void {
    subscription.route = route;
    subscription.topic = this.#services.topics.hold(route, params, subscription);
    subscription.watch = subscription.topic.watch;
  }

  /** Finding the delegate is part of the watch, so that it has the same deadline and retries. */
  #delegate(subscription: Subscription): void {
    const { delegates, watches } = this.#services;
    const { uri, subscriber } = subscription;
    subscription.route = undefined;
    this.#unrouted.add(uriKey(uri), subscription);
    if (!delegates.mayServe('resources', uri)) return;
    subscription.watch = new Watch(watches, {
      source: 'delegates',
      uri,
      async begin({ signal }) {
        const { origin, auth } = subscriber;
        await subscriber.becomeReachable();
        const found = await delegates.find('resources', uri, { origin, auth, signal });
        if (!found || signal.aborted) throw notFound(uri);
        subscription.delegated = found.mounted;
        await found.mounted.delegate.watch?.(uri, { caller: found.caller, signal });
      },
      notify: () => subscriber.changed(subscription),
    });
  }

  #leave(subscription: Subscription): void {
    const { topic, watch } = subscription;
    subscription.topic = subscription.watch = subscription.delegated = undefined;
    if (topic) {
      this.#services.topics.release(topic, subscription);
    } else {
      this.#unrouted.delete(uriKey(subscription.uri), subscription);
      watch?.stop();
    }
  }

  #activate(subscription: Subscription): void {
    if (subscription.state === 'ended') return;
    this.count++;
    subscription.activate();
    this.#callHook(this.#hooks.onSubscribe, subscription);
  }

  #callHook(hook: Hook, { uri, subscriber }: Subscription): void {
    if (hook) attempt(() => hook({ uri, auth: subscriber.auth }), this.#services.report);
  }
}
