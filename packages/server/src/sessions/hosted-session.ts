import type { JSONRPCErrorObject as Failure, LoggingLevel } from '@mcp-resources/protocol';
import { uriKey } from '@mcp-resources/uri-template/spelling';
import type { Auth } from '../base/auth.ts';
import { within } from '../base/awaitable.ts';
import { mask, ResourceError } from '../base/errors.ts';
import { overLimit, Quota } from '../base/quota.ts';
import type { Session } from '../eras/codec.ts';
import { sessionOrigin } from '../eras/legacy-codec.ts';
import { Conversation } from '../rpc/conversation.ts';
import type { Core } from '../rpc/core.ts';
import type { Outlet } from '../rpc/outlet.ts';
import { type Note, type SessionRecord, writeRecord } from './formats.ts';
import { isStreaming, type Lease, policyOf } from './lease.ts';
import { Presence } from './presence.ts';

/** How long a subscribe waits for the replica with the stream, which may have died. */
const CONFIRM_MS = 2000;

/** This replica's part in a session. It exists while an outlet of the session, or its grace, does. */
export class HostedSession implements Session {
  readonly id: string;
  readonly conversation: Conversation;
  state: SessionRecord;
  /** The stored text that `state` was read from, until `state` changes. */
  stateText: string | undefined;
  /** Whether some replica had the stream when the store was last read. */
  isStreaming = false;
  readonly #core: Core;
  readonly #forget: () => void;
  // A `Set` would allocate a new table each time that it empties, which is for most requests.
  readonly #outlets: Outlet[] = [];
  /** The subscribes that wait for the replica with the stream, by ticket. */
  readonly #unconfirmed = new Map<string, { note: Note; settle(failure?: Failure): void }>();
  #presence: Presence | undefined;
  #streamLease: Lease | undefined;

  constructor(core: Core, id: string, record: SessionRecord, forget: () => void) {
    this.#core = core;
    this.id = id;
    this.#forget = forget;
    this.state = record;
    this.conversation = new Conversation(core, {
      inFlight: new Quota(core.limits, 'requestsInFlight'),
      forward: (message) => this.#tell({ kind: 'message', message }),
    });
    this.conversation.session = this;
  }

  /** Counts an outlet as the session's until it closes. */
  addOutlet(outlet: Outlet): void {
    this.#outlets.push(outlet);
    outlet.onClosed(() => {
      this.#outlets.splice(this.#outlets.indexOf(outlet), 1);
      this.#forgetIfUnused();
    });
  }

  /** Listens from the session's start, so that nothing is missed before its stream opens. */
  async begin(auth: Auth | undefined): Promise<void> {
    const presence = this.#appear(auth);
    presence.isOriginal = true;
    await presence.following;
  }

  async stream(outlet: Outlet, lease: Lease, onOpen: () => void): Promise<void> {
    const presence = this.#appear(outlet.auth);
    presence.claim(outlet);
    this.#streamLease = lease;
    const uris = await this.#core.bus.reach(this.#core.store.subscriptions(this.id));
    if (presence.stream === outlet) await presence.catchUp(uris, this.state);
    if (presence.stream !== outlet) return;
    for (const { settle } of this.#unconfirmed.values()) settle();
    // Only now may the others stop listening, because now this replica does.
    await this.#tell({ kind: 'streaming' });
    if (presence.stream !== outlet) return;
    onOpen();
    presence.subscriber.attach(outlet);
  }

  async setLogLevel(level: LoggingLevel): Promise<void> {
    const record = writeRecord({ ...this.state, logLevel: level });
    await this.#core.bus.reach(this.#core.store.write(this.id, record));
    this.#adoptLogLevel(level);
    await this.#tell({ kind: 'logLevel', level });
  }

  async subscribe(uri: string, auth: Auth | undefined): Promise<void> {
    // The stream's token governs delivery, but this request must be allowed by its own.
    await this.#core.subscriptions.authorize(uri, auth);
    if (this.isStreaming && !this.#presence?.stream) {
      return this.#subscribeOnStream(uri, await this.#remember(uri));
    }

    const presence = this.#appear(auth);
    const { subscriber } = presence;
    const wasSubscribed = subscriber.isSubscribed(uri);
    const wasHeld = subscriber.heldAs(uri) !== undefined;
    await subscriber.subscribe(uri);
    if (presence === this.#presence && !subscriber.isSubscribed(uri)) return;
    const isNew = await this.#remember(uri).catch((error) => {
      if (!wasSubscribed) subscriber.unsubscribe(uri);
      throw error;
    });
    // A change may have waited for the client on the replica that listened until now.
    if (!isNew && !wasHeld && subscriber.isSubscribed(uri)) await presence.adopt(uri);

    // A stream may have opened elsewhere in the meantime, too early to find it stored.
    if (presence.stream) return this.#tell({ kind: 'adopt', uri });
    const stored = await this.#core.bus.reach(this.#core.store.hold(this.id, 'onlooker', 0));
    if (stored && isStreaming(stored)) await this.#subscribeOnStream(uri, isNew);
  }

  async unsubscribe(uri: string): Promise<void> {
    const isHeld = this.isStreaming || this.#presence?.subscriber.heldAs(uri) !== undefined;
    await this.#release(uri);
    for (const spelling of isHeld ? [uri] : await this.#storedSpellings(uri))
      await this.#unstore(spelling);
    await this.#tell({ kind: 'unsubscribe', uri });
  }

  /** Ends the session on every replica. `outlet` is the one that asked, and stays open. */
  async end(outlet: Outlet): Promise<void> {
    await this.#core.bus.reach(this.#core.store.delete(this.id));
    this.close(outlet);
    this.#core.callers.announce(this.id, 'ended');
    await this.#tell({ kind: 'ended' });
  }

  /** Ends this replica's part. */
  close(except?: Outlet): void {
    this.#withdraw();
    for (const outlet of [...this.#outlets]) if (outlet !== except) outlet.close('cancelled');
  }

  /** Acts on a note from another replica. */
  async hear(note: Note): Promise<void> {
    const presence = this.#presence;
    switch (note.kind) {
      case 'message':
        this.conversation.settle(note.message);
        return;
      case 'subscribe':
        return this.#subscribeForOther(note);
      case 'subscribed':
        return this.#unconfirmed.get(note.ticket)?.settle(note.failure);
      case 'adopt':
        if (presence?.stream && !presence.subscriber.isSubscribed(note.uri))
          await presence.adopt(note.uri);
        return;
      case 'unsubscribe':
        return this.#release(note.uri);
      case 'logLevel':
        return this.#adoptLogLevel(note.level);
      case 'streaming':
        this.#withdraw();
        // The new stream may not have been there to hear these.
        await Promise.all([...this.#unconfirmed.values()].map(({ note }) => this.#tell(note)));
        return;
      case 'unchanged':
        return;
      case 'ended':
        return this.close();
      default:
        throw new Error('Skipped a note of an unknown kind on the backplane');
    }
  }

  /** After a gap, gives the store what it has lost, and the open stream what it did not hear of. */
  async recover(): Promise<void> {
    const presence = this.#presence;
    if (!presence?.stream) return;
    const { subscriber } = presence;
    const held = new Map(
      [...subscriber.subscriptions].filter(([, { state }]) => state === 'active'),
    );
    const uris = new Map([...held].map(([key, { uri }]) => [key, uri]));
    const record = writeRecord(this.state);
    if (!(await this.#core.store.restore(this.id, record, uris, policyOf(this.#core))))
      return this.close();

    const [stored] = await Promise.all([
      this.#core.store.subscriptions(this.id),
      this.#streamLease?.take(),
    ]);
    if (presence !== this.#presence) return;
    const unheld = stored.filter((uri) => !held.delete(uriKey(uri)));
    // What is left was ended on another replica.
    for (const [key, subscription] of held) {
      if (subscriber.subscriptions.get(key) === subscription)
        subscriber.unsubscribe(subscription.uri);
    }
    await Promise.all(unheld.map((uri) => presence.adopt(uri)));
  }

  #adoptLogLevel(level: LoggingLevel): void {
    this.state.logLevel = level;
    this.stateText = undefined;
  }

  /** Makes the session a subscriber here, if only for the grace. */
  #appear(auth: Auth | undefined): Presence {
    const origin = sessionOrigin(this.id, this.state, this.conversation, this.#core);
    this.#presence ??= new Presence(this.#core, this.state, auth, origin, () => this.#withdraw());
    if (!this.#presence.stream) this.#presence.subscriber.auth = auth;
    this.#presence.extendGrace();
    return this.#presence;
  }

  /** Has the stream take on a stored subscription, wherever it is by now. */
  async #subscribeOnStream(uri: string, isNew: boolean): Promise<void> {
    const failure = await (this.#presence?.stream
      ? this.#subscribeHere(this.#presence, uri, isNew)
      : this.#subscribeElsewhere(uri, isNew));
    if (!failure) return;
    await this.unsubscribe(uri);
    throw new ResourceError(failure.message, failure);
  }

  async #subscribeForOther({ ticket, uri, isNew }: Note & { kind: 'subscribe' }): Promise<void> {
    if (!this.#presence?.stream) return;
    const failure = await this.#subscribeHere(this.#presence, uri, isNew);
    // The other replica could not know that it is already stored under another spelling.
    if (this.#otherSpelling(uri)) await this.#unstore(uri);
    await this.#tell({ kind: 'subscribed', ticket, failure });
  }

  /** Gives the reason for a refusal. */
  async #subscribeHere(
    presence: Presence,
    uri: string,
    isNew: boolean,
  ): Promise<Failure | undefined> {
    const { subscriber } = presence;
    const isTakenOver = !isNew && subscriber.heldAs(uri) === undefined;
    try {
      await subscriber.subscribe(uri);
      if (isTakenOver && subscriber.isSubscribed(uri)) await presence.adopt(uri);
      return undefined;
    } catch (error) {
      const { code, message, data } = mask(error, this.#core.report);
      return { code, message, data };
    }
  }

  /** Waits for the stream's watch to run. Silence is no refusal: the next stream finds it stored. */
  async #subscribeElsewhere(uri: string, isNew: boolean): Promise<Failure | undefined> {
    const ticket = crypto.randomUUID();
    const note: Note = { kind: 'subscribe', ticket, uri, isNew };
    const answer = new Promise<Failure | undefined>((settle) =>
      this.#unconfirmed.set(ticket, { note, settle }),
    );
    try {
      await this.#tell(note);
      return (await within(CONFIRM_MS, answer)) ? await answer : undefined;
    } finally {
      this.#unconfirmed.delete(ticket);
    }
  }

  /** Ends a subscription here. Only its holder knows if it is stored under another spelling. */
  async #release(uri: string): Promise<void> {
    const other = this.#otherSpelling(uri);
    this.#presence?.subscriber.unsubscribe(uri);
    if (other) await this.#unstore(other);
  }

  #otherSpelling(uri: string): string | undefined {
    const held = this.#presence?.subscriber.heldAs(uri) ?? uri;
    return uriKey(held) === uriKey(uri) ? undefined : held;
  }

  /** The stored URIs that are served as this one is, for when there is no holder to ask. */
  async #storedSpellings(uri: string): Promise<string[]> {
    const { bus, registry } = this.#core;
    const servedKey = (spelling: string) => uriKey(registry.spelling(spelling));
    const key = servedKey(uri);
    const stored = await bus.reach(this.#core.store.subscriptions(this.id));
    return [uri, ...stored.filter((other) => other !== uri && servedKey(other) === key)];
  }

  #unstore(uri: string): Promise<void> {
    return this.#core.bus.reach(this.#core.store.unsubscribe(this.id, uriKey(uri)));
  }

  /** Stores a subscription, and says whether it is a new one. */
  async #remember(uri: string): Promise<boolean> {
    const { bus, store, limits } = this.#core;
    const outcome = await bus.reach(
      store.subscribe(this.id, uriKey(uri), uri, limits.subscriptions),
    );
    if (outcome === 'full') throw overLimit(limits, 'subscriptions');
    return outcome === 'added';
  }

  #tell(note: Note): Promise<void> {
    return this.#core.bus.relay('session', { id: this.id, note });
  }

  #withdraw(): void {
    const presence = this.#presence;
    this.#presence = undefined;
    this.#streamLease = undefined;
    presence?.close();
    this.#forgetIfUnused();
  }

  #forgetIfUnused(): void {
    if (this.#outlets.length === 0 && !this.#presence) this.#forget();
  }
}
