import type { Auth } from '../auth.ts';
import { attempt, within } from '../awaitable.ts';
import type { Core } from '../core.ts';
import { mask, notFound } from '../errors.ts';
import type { ResourceEntry, Values } from '../resources/entry.ts';
import type { Route } from '../resources/registry.ts';
import { validate } from '../resources/validate.ts';
import type { Subscription } from './listener.ts';
import { type Topic, Topics } from './topics.ts';

/** This process's subscriptions: which topic each belongs to, as resources come and go. */
export class Subscriptions {
  readonly #core: Core;
  readonly #topics = new Topics();
  /** Subscriptions to URIs that nothing serves at present. */
  readonly #unrouted = new Set<Subscription>();
  /** Subscriptions whose route may have changed in this tick. */
  #stale: Set<Subscription> | 'all' | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  /** The route and values of a URI that the caller may subscribe to. */
  async admit(uri: string, auth: Auth | undefined): Promise<[Route, Values]> {
    const route = this.#core.resources.route(uri);
    if (!route) throw notFound(uri);
    return [route, await this.#core.access.admit(route, auth)];
  }

  /** Starts a new subscription. If this rejects, the caller ends it. */
  async begin(subscription: Subscription): Promise<void> {
    const [route, params] = await this.admit(subscription.uri, subscription.listener.auth);
    if (subscription.state === 'ended') return;
    if (this.#core.resources.route(route.uri)?.entry !== route.entry)
      return this.begin(subscription);
    await this.#watch(this.#join(subscription, route, params));
    this.#activate(subscription);
  }

  /** Starts a subscription that was accepted earlier, and so cannot be refused. */
  async resume(subscription: Subscription): Promise<void> {
    this.#unrouted.add(subscription);
    await this.#settle(subscription, this.#core.resources.route(subscription.uri));
    this.#activate(subscription);
  }

  end(subscription: Subscription): void {
    const wasActive = subscription.state === 'active';
    subscription.state = 'ended';
    this.#leave(subscription);
    this.#unrouted.delete(subscription);
    if (wasActive) this.#observe(this.#core.options.onUnsubscribe, subscription);
  }

  updated(uri: string): void {
    const route = this.#core.resources.route(uri);
    const topic = route && this.#topics.find(route);
    if (topic) announce(topic);
  }

  updatedMatching(template: string, terms: readonly string[]): void {
    const entry = this.#core.resources.get(template);
    if (entry) this.#topics.matching(entry, terms).forEach(announce);
  }

  updatedAll(): void {
    for (const topic of this.#topics) announce(topic);
  }

  /** Call this before `entry` joins the registry, while its URI still has its former owner. */
  willAdd(entry: ResourceEntry): void {
    if (this.#topics.isEmpty && this.#unrouted.size === 0) return;
    if (entry.isTemplate || entry.isPrefix) {
      this.#reconsider('all');
      return;
    }
    const route = this.#core.resources.route(entry.key);
    this.#reconsider((route && this.#topics.find(route))?.subscriptions ?? []);
  }

  removed(entry: ResourceEntry): void {
    for (const topic of this.#topics.matching(entry)) {
      topic.watch?.stop();
      this.#reconsider(topic.subscriptions);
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
      this.#stale === 'all'
        ? [...this.#topics].flatMap((topic) => [...topic.subscriptions])
        : this.#stale;
    this.#stale = undefined;
    for (const subscription of [...(routed ?? []), ...this.#unrouted]) {
      if (subscription.state === 'ended') continue;
      const route = this.#core.resources.route(subscription.uri);
      if (route?.entry !== subscription.route?.entry)
        this.#move(subscription, route).catch(this.#core.report);
    }
  }

  /** Gives a subscription its URI's new owner, and tells a subscriber who may see the old or the new. */
  async #move(subscription: Subscription, route: Route | undefined): Promise<void> {
    const { listener, route: former, topic } = subscription;
    const sawFormer =
      former && topic && this.#core.access.allows(former, listener.auth, topic.params);
    this.#leave(subscription);
    this.#unrouted.add(subscription);
    if ((await this.#settle(subscription, route)) || (await sawFormer))
      listener.changedAndCleared(subscription);
  }

  /** Puts an unrouted subscription under `route`, if its values fit. Tells whether its subscriber may see it. */
  async #settle(subscription: Subscription, route: Route | undefined): Promise<boolean> {
    const { access, report } = this.#core;
    const isOvertaken = () => subscription.state === 'ended' || subscription.route !== route;
    subscription.route = route;
    if (!route) return false;

    const params = await attempt<Values | undefined>(
      () => validate(route),
      (error) => void mask(error, report),
    );
    const allowed =
      params !== undefined && (await access.allows(route, subscription.listener.auth, params));
    if (!params || isOvertaken()) return false;
    // Nothing marks an unrouted subscription as stale when its resource is removed meanwhile.
    const current = this.#core.resources.route(route.uri);
    if (current?.entry !== route.entry) return this.#settle(subscription, current);

    // A subscriber who is denied now may be allowed by the next change, so the watch runs regardless.
    await this.#watch(this.#join(subscription, route, params))?.catch(report);
    return allowed;
  }

  #join(subscription: Subscription, route: Route, params: Values): Topic {
    const topic = this.#topics.open(route, params);
    topic.subscriptions.add(subscription);
    subscription.route = route;
    subscription.topic = topic;
    this.#unrouted.delete(subscription);
    return topic;
  }

  #leave(subscription: Subscription): void {
    const { topic } = subscription;
    subscription.topic = undefined;
    if (!topic?.subscriptions.delete(subscription) || topic.subscriptions.size > 0) return;
    this.#topics.delete(topic);
    topic.watch?.stop();
  }

  /** Starts the topic's watch unless it runs. After a failure, the next subscriber tries again. */
  #watch(topic: Topic): Promise<void> | undefined {
    const { entry, uri } = topic.route;
    const { definition } = entry;
    if (definition.watch && !topic.watch) {
      topic.watch = this.#core.watches.start(
        `${entry.key} ${topic.key}`,
        (context) => definition.watch?.(topic.params as never, { ...context, uri }),
        () => announce(topic),
      );
      topic.ready = topic.watch.starting && this.#awaitStart(topic, topic.watch.starting);
    }
    return topic.ready;
  }

  /** A watch that never returns, such as a loop, must not keep its subscribers waiting for ever. */
  async #awaitStart(topic: Topic, starting: Promise<void>): Promise<void> {
    const { report, timeouts } = this.#core;
    starting.catch(() => {
      topic.watch = undefined;
    });
    if (await within(timeouts.watchStartMs, starting)) return starting;
    // Subscribers may read before the watch can see, so they are told to look again.
    starting.then(() => announce(topic), report);
    report(
      new Error(
        `The watch of ${topic.route.uri} did not return within timeouts.watchStartMs of ${timeouts.watchStartMs}, so its subscribers were accepted without it. A watch returns once it has started.`,
      ),
    );
  }

  #activate(subscription: Subscription): void {
    if (subscription.state === 'ended') return;
    subscription.state = 'active';
    this.#observe(this.#core.options.onSubscribe, subscription);
    if (subscription.missed) subscription.listener.changed(subscription);
  }

  #observe(observer: Core['options']['onSubscribe'], { uri, listener }: Subscription): void {
    if (observer) attempt(() => observer({ uri, auth: listener.auth }), this.#core.report);
  }
}

function announce(topic: Topic): void {
  for (const subscription of topic.subscriptions) subscription.listener.changed(subscription);
}
