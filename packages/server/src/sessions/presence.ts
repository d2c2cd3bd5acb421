import { uriKey } from '@mcp-resources/uri-template/spelling';
import { setLastingAlarm } from '../base/alarm.ts';
import type { Auth } from '../base/auth.ts';
import type { SubscriberOrigin } from '../live/callers.ts';
import { Subscriber } from '../live/subscriber.ts';
import type { Core } from '../rpc/core.ts';
import type { Outlet } from '../rpc/outlet.ts';
import type { SessionRecord } from './formats.ts';

/**
 * A session as a subscriber in this process: for as long as its stream is open here, and for a
 * few seconds' grace while it has none.
 */
export class Presence {
  readonly subscriber: Subscriber;
  stream: Outlet | undefined;
  /** Settles when the list watches run. */
  readonly following: ReturnType<Subscriber['follow']>;
  /** Whether it has followed the lists ever since `initialize`. */
  isOriginal = false;
  /** Once a stream has been written to, nobody knows how much of it arrived. */
  #hasStreamed = false;
  readonly #core: Core;
  readonly #onLapse: () => void;
  #cancelGrace: (() => void) | undefined;

  constructor(
    core: Core,
    record: SessionRecord,
    auth: Auth | undefined,
    origin: SubscriberOrigin,
    onLapse: () => void,
  ) {
    this.#core = core;
    this.#onLapse = onLapse;
    this.subscriber = new Subscriber(core, auth, origin);
    this.following = this.subscriber.follow(record.lists);
    this.extendGrace();
  }

  extendGrace(): void {
    this.#cancelGrace?.();
    if (!this.stream)
      this.#cancelGrace = setLastingAlarm(this.#core.timeouts.sessionGraceMs, this.#onLapse);
  }

  /** Makes `outlet` the session's one stream. Nothing is sent on it until `catchUp` has run. */
  claim(outlet: Outlet): void {
    const former = this.stream;
    this.stream = outlet;
    if (former !== outlet) former?.close('finished');
    this.subscriber.attach(undefined);
    this.subscriber.auth = outlet.auth;
    this.extendGrace();
    outlet.onEnding(() => (this.stream === outlet ? this.subscriber.drain() : undefined));
    outlet.onClosed(() => {
      if (this.stream !== outlet) return;
      this.stream = undefined;
      this.subscriber.attach(undefined);
      this.extendGrace();
    });
  }

  /** Takes on the stored subscriptions, and notes everything that may have changed unheard. */
  async catchUp(uris: readonly string[], { lists, createdAt }: SessionRecord): Promise<void> {
    const { subscriber } = this;
    const unheld = uris.filter((uri) => !subscriber.subscriptions.has(uriKey(uri)));
    this.#core.subscriptions.demandMemory(unheld, subscriber.auth);
    const isFirst = !this.#hasStreamed;
    this.#hasStreamed = true;
    await Promise.all([this.following, ...(isFirst ? unheld : uris).map((uri) => this.adopt(uri))]);

    if (isFirst && this.isOriginal) return;
    for (const kind of lists) {
      if (this.#core.listChanges.mayHaveChangedSince(kind, createdAt)) subscriber.changed(kind);
    }
  }

  /** Takes on a subscription from elsewhere, and tells of it in case it changed on the way. */
  async adopt(uri: string): Promise<void> {
    const subscription = await this.subscriber.adopt(uri);
    // No rule can be asked about a resource that has gone, and its going is a change.
    if (subscription.route) this.subscriber.changed(subscription);
    else subscription.grant();
  }

  close(): void {
    const { stream } = this;
    this.stream = undefined;
    this.#cancelGrace?.();
    this.subscriber.close();
    stream?.close('finished');
  }
}
