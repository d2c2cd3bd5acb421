import type { ListKind } from '../dispatch/change-feed.ts';
import { uriKey } from '../features/resources/uri-key.ts';
import { Subscriber } from '../live/subscriber.ts';
import type { Subscription } from '../live/subscription.ts';

/**
 * A session's subscriber. Clients subscribe while their first stream is still opening, perhaps on
 * another replica. That replica cannot know what changed before it listened, so it doubts those
 * subscriptions until the one that took them vouches for them: says that they have not changed.
 */
export class HandoverSubscriber extends Subscriber {
  /** The subscriptions that began here, and whether each has changed since. */
  #witnessed: WeakMap<Subscription, boolean> | undefined = new WeakMap();
  /** URIs by key. */
  #doubts: Map<string, string> | undefined;

  /** Once a stream has been written to, nobody knows how much of it arrived. */
  get hasStreamed(): boolean {
    return !this.#witnessed;
  }

  /** The URIs that began here and have not changed. */
  get unchanged(): string[] {
    return [...this.subscriptions.values()]
      .filter((subscription) => this.#witnessed?.get(subscription) === false)
      .map(({ uri }) => uri);
  }

  /** Notes that the session had no subscription to `uri` before the one that it has here. */
  began(uri: string): void {
    const subscription = this.subscriptions.get(uriKey(uri));
    if (subscription) this.#witnessed?.set(subscription, false);
    this.trust(uri);
  }

  /** Notes that a stream opens. Gives those of `uris` that may have changed unheard. */
  startStreaming(uris: readonly string[]): string[] {
    const witnessed = this.#witnessed;
    this.#witnessed = undefined;
    return uris.filter((uri) => {
      const subscription = this.subscriptions.get(uriKey(uri));
      return !subscription || !witnessed?.has(subscription);
    });
  }

  doubt(uri: string): void {
    this.#doubts ??= new Map();
    this.#doubts.set(uriKey(uri), uri);
  }

  trust(uri: string): void {
    this.#doubts?.delete(uriKey(uri));
  }

  /** Gives the subscribed URIs that are still in doubt, and forgets them. */
  takeDoubts(): string[] {
    const doubts = [...(this.#doubts ?? [])];
    this.#doubts = undefined;
    return doubts.filter(([key]) => this.subscriptions.has(key)).map(([, uri]) => uri);
  }

  override changed(subject: Subscription | ListKind): void {
    if (typeof subject !== 'string') {
      if (this.#witnessed?.has(subject)) this.#witnessed.set(subject, true);
      this.trust(subject.uri);
    }
    super.changed(subject);
  }
}
