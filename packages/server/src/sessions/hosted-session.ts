import type { LoggingLevel } from '@mcp-resources/protocol';
import type { SessionStore } from '../backplane/backplane.ts';
import type { Auth } from '../base/auth.ts';
import { ResourceError } from '../base/errors.ts';
import { overLimit, Quota } from '../base/quota.ts';
import type { Session } from '../eras/session.ts';
import { sessionOrigin } from '../eras/session-origin.ts';
import { uriKey } from '../features/resources/uri-key.ts';
import { Conversation } from '../rpc/conversation.ts';
import type { Outlet } from '../rpc/outlet.ts';
import { Confirmations } from './confirmations.ts';
import { isStreaming, type Lease } from './lease.ts';
import type { Note } from './note.ts';
import { policyOf, type SessionParts } from './parts.ts';
import { Presence } from './presence.ts';
import { type SessionRecord, writeRecord } from './record.ts';

/** This replica's part in a session. It exists while an outlet of the session, or its grace, does. */
export class HostedSession implements Session {
  readonly id: string;
  readonly conversation: Conversation;
  state: SessionRecord;
  /** The stored text that `state` was read from, until `state` changes. */
  stateText: string | undefined;
  /** Whether some replica had the stream when the store was last read. */
  isStreaming = false;
  readonly #parts: SessionParts;
  readonly #store: SessionStore;
  readonly #forget: () => void;
  // A `Set` would allocate a new table each time that it empties, which is for most requests.
  readonly #outlets: Outlet[] = [];
  readonly #confirmations = new Confirmations((note) => this.#tell(note));
  #presence: Presence | undefined;
  #streamLease: Lease | undefined;

  constructor(parts: SessionParts, id: string, record: SessionRecord, forget: () => void) {
    this.#parts = parts;
    this.id = id;
    this.#store = parts.store;
    this.#forget = forget;
    this.state = record;
    this.conversation = new Conversation(parts, {
      inFlight: new Quota(parts.limits, 'requestsInFlight'),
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
    const uris = await this.#parts.bus.reach(this.#store.subscriptions(this.id));
    if (presence.stream === outlet) await presence.catchUp(uris, this.state);
    if (presence.stream !== outlet) return;
    this.#confirmations.settleAll();
    // Only now may the others stop listening, because now this replica does.
    presence.ticket = crypto.randomUUID();
    await this.#tell({ kind: 'streaming', ticket: presence.ticket });
    if (presence.stream !== outlet) return;
    onOpen();
    presence.subscriber.attach(outlet);
  }

  async setLogLevel(level: LoggingLevel): Promise<void> {
    await this.#parts.bus.reach(
      this.#store.write(this.id, writeRecord({ ...this.state, logLevel: level })),
    );
    this.#adoptLogLevel(level);
    await this.#tell({ kind: 'logLevel', level });
  }

  async subscribe(uri: string, auth: Auth | undefined): Promise<void> {
    // The stream's token governs delivery, but this request must be allowed by its own.
    await this.#parts.subscriptions.authorize(uri, auth);
    if (this.isStreaming && !this.#presence?.stream) {
      return this.#subscribeOnStream(uri, await this.#remember(uri));
    }

    const presence = this.#appear(auth);
    const { subscriber } = presence;
    const wasSubscribed = subscriber.isSubscribed(uri);
    await subscriber.subscribe(uri);
    if (presence === this.#presence && !subscriber.isSubscribed(uri)) return;
    const isNew = await this.#remember(uri).catch((error) => {
      if (!wasSubscribed) subscriber.unsubscribe(uri);
      throw error;
    });
    if (isNew) subscriber.began(uri);

    // A stream may have opened elsewhere in the meantime, too early to find it stored.
    if (presence.stream) return this.#tell({ kind: 'adopt', uri });
    const stored = await this.#parts.bus.reach(this.#store.hold(this.id, 'onlooker', 0));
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
    await this.#parts.bus.reach(this.#store.delete(this.id));
    this.close(outlet);
    this.#parts.callers.announce(this.id, 'ended');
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
        return this.#confirmations.settle(note.ticket, note.failure);
      case 'adopt':
        if (presence?.stream && !presence.subscriber.isSubscribed(note.uri))
          await presence.adopt(note.uri);
        return;
      case 'unsubscribe':
        return this.#release(note.uri);
      case 'logLevel':
        return this.#adoptLogLevel(note.level);
      case 'streaming':
        return this.#handOver(note.ticket);
      case 'unchanged':
        if (presence?.ticket === note.ticket)
          for (const uri of note.uris) presence.subscriber.trust(uri);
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
    if (!(await this.#store.restore(this.id, record, uris, policyOf(this.#parts))))
      return this.close();

    const [stored] = await Promise.all([
      this.#store.subscriptions(this.id),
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
    const origin = sessionOrigin(this.id, this.state, this.conversation, this.#parts);
    this.#presence ??= new Presence(this.#parts, this.state, auth, origin, () => this.#withdraw());
    if (!this.#presence.stream) this.#presence.subscriber.auth = auth;
    this.#presence.extendGrace();
    return this.#presence;
  }

  /** Has the stream take on a stored subscription, wherever it is by now. */
  async #subscribeOnStream(uri: string, isNew: boolean): Promise<void> {
    const failure = await (this.#presence?.stream
      ? this.#presence.subscribe(uri, isNew)
      : this.#confirmations.ask(uri, isNew));
    if (!failure) return;
    await this.unsubscribe(uri);
    throw new ResourceError(failure.message, failure);
  }

  async #subscribeForOther({ ticket, uri, isNew }: Note & { kind: 'subscribe' }): Promise<void> {
    if (!this.#presence?.stream) return;
    const failure = await this.#presence.subscribe(uri, isNew);
    // The other replica could not know that it is already stored under another spelling.
    if (this.#otherSpelling(uri)) await this.#unstore(uri);
    await this.#tell({ kind: 'subscribed', ticket, failure });
  }

  async #handOver(ticket: string): Promise<void> {
    const uris = this.#presence?.subscriber.unchanged ?? [];
    this.#withdraw();
    await Promise.all([
      uris.length > 0 && this.#tell({ kind: 'unchanged', ticket, uris }),
      this.#confirmations.askAgain(),
    ]);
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
    const { bus, subscriptions } = this.#parts;
    const servedKey = (spelling: string) => uriKey(subscriptions.spelling(spelling));
    const key = servedKey(uri);
    const stored = await bus.reach(this.#store.subscriptions(this.id));
    return [uri, ...stored.filter((other) => other !== uri && servedKey(other) === key)];
  }

  #unstore(uri: string): Promise<void> {
    return this.#parts.bus.reach(this.#store.unsubscribe(this.id, uriKey(uri)));
  }

  /** Stores a subscription, and says whether it is a new one. */
  async #remember(uri: string): Promise<boolean> {
    const { bus, limits } = this.#parts;
    const outcome = await bus.reach(
      this.#store.subscribe(this.id, uriKey(uri), uri, limits.subscriptions),
    );
    if (outcome === 'full') throw overLimit(limits, 'subscriptions');
    return outcome === 'added';
  }

  #tell(note: Note): Promise<void> {
    return this.#parts.bus.relay('session', { id: this.id, note });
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
