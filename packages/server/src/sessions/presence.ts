import { setLastingAlarm } from '../base/alarm.ts';
import type { Auth } from '../base/auth.ts';
import { mask } from '../base/errors.ts';
import { uriKey } from '../features/resources/uri-key.ts';
import type { SubscriberOrigin } from '../live/recipient.ts';
import type { Outlet } from '../rpc/outlet.ts';
import { HandoverSubscriber } from './handover-subscriber.ts';
import type { Failure } from './note.ts';
import type { SessionParts } from './parts.ts';
import type { SessionRecord } from './record.ts';

/** How long a first stream waits to hear that a subscription from elsewhere has not changed. */
const DOUBT_MS = 1000;

/**
 * A session as a subscriber in this process: for as long as its stream is open here, and for a
 * few seconds' grace while it has none.
 */
export class Presence {
  readonly subscriber: HandoverSubscriber;
  stream: Outlet | undefined;
  /** Settles when the list watches run. */
  readonly following: ReturnType<HandoverSubscriber['follow']>;
  /** Whether it has followed the lists ever since `initialize`. */
  isOriginal = false;
  /** The ticket with which this replica last announced a stream. */
  ticket: string | undefined;
  readonly #parts: SessionParts;
  readonly #onLapse: () => void;
  #cancelGrace: (() => void) | undefined;

  constructor(
    parts: SessionParts,
    record: SessionRecord,
    auth: Auth | undefined,
    origin: SubscriberOrigin,
    onLapse: () => void,
  ) {
    this.#parts = parts;
    this.#onLapse = onLapse;
    this.subscriber = new HandoverSubscriber(parts, auth, origin);
    this.following = this.subscriber.follow(record.lists);
    this.extendGrace();
  }

  extendGrace(): void {
    this.#cancelGrace?.();
    if (!this.stream)
      this.#cancelGrace = setLastingAlarm(this.#parts.timeouts.sessionGraceMs, this.#onLapse);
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
    this.#parts.subscriptions.demandRoom(unheld, subscriber.auth);
    const isFirst = !subscriber.hasStreamed;
    // Later on, a stream is usually one that is reopened, and then nobody can vouch for anything.
    const mayBeVouchedFor = isFirst && Date.now() - createdAt < this.#parts.timeouts.sessionGraceMs;
    const adoptions = subscriber.startStreaming(uris).map((uri) => {
      if (!mayBeVouchedFor) return this.adopt(uri);
      subscriber.doubt(uri);
      return subscriber.adopt(uri);
    });
    await Promise.all([this.following, ...adoptions]);
    if (mayBeVouchedFor && adoptions.length > 0)
      setLastingAlarm(DOUBT_MS, () => this.#tellOfDoubts());

    if (isFirst && this.isOriginal) return;
    for (const kind of lists) {
      if (this.#parts.listChanges.mayHaveChangedSince(kind, createdAt)) subscriber.changed(kind);
    }
  }

  /** Subscribes for a client that is still waiting for its answer. Gives the reason for a refusal. */
  async subscribe(uri: string, isNew: boolean): Promise<Failure | undefined> {
    try {
      await this.subscriber.subscribe(uri);
      if (isNew) this.subscriber.began(uri);
      return undefined;
    } catch (error) {
      const { code, message, data } = mask(error, this.#parts.report);
      return { code, message, data };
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

  #tellOfDoubts(): void {
    for (const uri of this.subscriber.takeDoubts()) this.adopt(uri).catch(this.#parts.report);
  }
}
