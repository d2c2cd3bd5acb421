import type { LoggingLevel } from '@mcp-resources/protocol';
import type { Auth } from '../auth.ts';
import { within } from '../awaitable.ts';
import type { SessionPolicy, SessionStore } from '../backplane/backplane.ts';
import type { Core } from '../core.ts';
import type { Session } from '../eras/session.ts';
import { mask, ResourceError } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { Peer } from '../requests/peer.ts';
import { overLimit, Quota } from '../requests/quota.ts';
import { uriKey } from '../resources/uri-key.ts';
import type { Line } from '../transport/line.ts';
import type { Lease } from './lease.ts';
import { Presence } from './presence.ts';
import { type SessionRecord, writeRecord } from './record.ts';

/** How long a subscribe waits for the replica with the stream, which may have died. */
const CONFIRM_MS = 2000;

type Failure = { code: number; message: string; data?: unknown };

/** What replicas tell each other about a session. */
export type Note =
  | { kind: 'message'; message: JsonObject }
  | { kind: 'subscribe'; uri: string; ticket?: string }
  | { kind: 'subscribed'; ticket: string; failure?: Failure }
  | { kind: 'unsubscribe'; uri: string }
  | { kind: 'logLevel'; level: LoggingLevel }
  | { kind: 'streaming' }
  | { kind: 'ended' };

export function policyOf({ timeouts, limits }: Core): SessionPolicy {
  return { idleMs: timeouts.sessionIdleMs, max: limits.sessions };
}

/** This replica's part in a session. It exists while a line of the session, or its grace, does. */
export class HostedSession implements Session {
  readonly peer: Peer;
  state: SessionRecord;
  /** Whether some replica had the stream when the store was last read. */
  isStreaming = false;
  readonly #core: Core;
  readonly #id: string;
  readonly #store: SessionStore;
  readonly #forget: () => void;
  readonly #lines = new Set<Line>();
  readonly #confirmations = new Map<string, (failure?: Failure) => void>();
  #presence: Presence | undefined;
  #streamLease: Lease | undefined;

  constructor(core: Core, id: string, record: SessionRecord, forget: () => void) {
    this.#core = core;
    this.#id = id;
    this.#store = core.backplane.sessions;
    this.#forget = forget;
    this.state = record;
    this.peer = new Peer(core, {
      inFlight: new Quota(core.limits, 'requestsInFlight'),
      forward: (message) => this.#tell({ kind: 'message', message }),
    });
    this.peer.session = this;
  }

  /** Counts a line as the session's until it closes. */
  admit(line: Line): void {
    this.#lines.add(line);
    line.onClosed(() => {
      this.#lines.delete(line);
      this.#forgetIfUnused();
    });
  }

  /** Makes the session a subscriber here, if only for the grace. */
  appear(auth: Auth | undefined): Presence {
    this.#presence ??= new Presence(this.#core, this.state, auth, () => this.#withdraw());
    if (!this.#presence.stream) this.#presence.listener.auth = auth;
    this.#presence.extendGrace();
    return this.#presence;
  }

  async stream(line: Line, lease: Lease, onOpen: () => void): Promise<void> {
    const isNew = !this.#presence;
    const presence = this.appear(line.auth);
    presence.claim(line);
    this.#streamLease = lease;
    const [uris] = await Promise.all([
      this.#core.bus.reach(this.#store.subscriptions(this.#id)),
      this.#tell({ kind: 'streaming' }),
    ]);
    if (presence.stream === line) await presence.catchUp(uris, this.state, isNew);
    if (presence.stream !== line) return;
    onOpen();
    presence.listener.attach(line);
  }

  async setLogLevel(level: LoggingLevel): Promise<void> {
    await this.#core.bus.reach(
      this.#store.write(this.#id, writeRecord({ ...this.state, logLevel: level })),
    );
    this.state.logLevel = level;
    await this.#tell({ kind: 'logLevel', level });
  }

  async subscribe(uri: string, auth: Auth | undefined): Promise<void> {
    if (this.isStreaming && !this.#presence?.stream) return this.#subscribeElsewhere(uri, auth);

    const presence = this.appear(auth);
    const { listener } = presence;
    const wasSubscribed = listener.isSubscribed(uri);
    await listener.subscribe(uri);
    if (presence === this.#presence && !listener.isSubscribed(uri)) return;
    try {
      await this.#remember(uri);
    } catch (error) {
      if (!wasSubscribed) listener.unsubscribe(uri);
      throw error;
    }
    // The stream may have opened elsewhere in the meantime.
    if (!presence.stream) await this.#tell({ kind: 'subscribe', uri });
  }

  async unsubscribe(uri: string): Promise<void> {
    this.#presence?.listener.unsubscribe(uri);
    await this.#core.bus.reach(this.#store.unsubscribe(this.#id, uriKey(uri)));
    await this.#tell({ kind: 'unsubscribe', uri });
  }

  /** Ends the session on every replica. `line` is the one that asked, and stays open. */
  async end(line: Line): Promise<void> {
    await this.#core.bus.reach(this.#store.delete(this.#id));
    this.close(line);
    await this.#tell({ kind: 'ended' });
  }

  /** Ends this replica's part. */
  close(except?: Line): void {
    this.#withdraw();
    for (const line of this.#lines) if (line !== except) line.close('cancelled');
  }

  /** Acts on a note from another replica. */
  async hear(note: Note): Promise<void> {
    switch (note.kind) {
      case 'message':
        this.peer.settle(note.message);
        return;
      case 'subscribe':
        return this.#subscribeForOther(note.uri, note.ticket);
      case 'subscribed':
        return this.#confirmations.get(note.ticket)?.(note.failure);
      case 'unsubscribe':
        return this.#presence?.listener.unsubscribe(note.uri);
      case 'logLevel':
        this.state.logLevel = note.level;
        return;
      case 'streaming':
        return this.#withdraw();
      case 'ended':
        return this.close();
    }
  }

  /**
   * After a gap, makes the store and an open stream agree. Each gains what the other has, since a
   * notification too many is better than one too few.
   */
  async recover(): Promise<void> {
    const presence = this.#presence;
    if (!presence?.stream) return;
    const held = presence.subscriptions;
    if (
      !(await this.#store.restore(this.#id, writeRecord(this.state), held, policyOf(this.#core)))
    ) {
      return this.close();
    }
    const [stored] = await Promise.all([
      this.#store.subscriptions(this.#id),
      this.#streamLease?.take(),
    ]);
    if (presence !== this.#presence) return;
    const unheld = stored.filter((uri) => !held.delete(uriKey(uri)));
    const unstored = [...held.values()].filter((uri) => presence.listener.isSubscribed(uri));
    await Promise.all([
      ...unheld.map((uri) => presence.adopt(uri)),
      ...unstored.map((uri) => this.#remember(uri)),
    ]);
  }

  /** Waits for the replica with the stream, so that its watch runs before the client hears "yes". */
  async #subscribeElsewhere(uri: string, auth: Auth | undefined): Promise<void> {
    await this.#core.subscriptions.admit(uri, auth);
    await this.#remember(uri);

    const ticket = crypto.randomUUID();
    const confirmation = new Promise<Failure | undefined>((resolve) =>
      this.#confirmations.set(ticket, resolve),
    );
    try {
      await this.#tell({ kind: 'subscribe', uri, ticket });
      const failure = (await within(CONFIRM_MS, confirmation)) && (await confirmation);
      if (!failure) return;
      await this.unsubscribe(uri);
      throw new ResourceError(failure.message, failure);
    } finally {
      this.#confirmations.delete(ticket);
    }
  }

  async #subscribeForOther(uri: string, ticket: string | undefined): Promise<void> {
    const presence = this.#presence;
    if (!presence?.stream) return;
    if (ticket === undefined) {
      if (!presence.listener.subscriptions.has(uriKey(uri))) await presence.adopt(uri);
      return;
    }
    const failure = await presence.listener.subscribe(uri).then(
      () => undefined,
      (error) => {
        const { code, message, data } = mask(error, this.#core.report);
        return { code, message, data };
      },
    );
    await this.#tell({ kind: 'subscribed', ticket, failure });
  }

  async #remember(uri: string): Promise<void> {
    const { bus, limits } = this.#core;
    const fits = await bus.reach(
      this.#store.subscribe(this.#id, uriKey(uri), uri, limits.subscriptions),
    );
    if (!fits) throw overLimit(limits, 'subscriptions');
  }

  #tell(note: Note): Promise<void> {
    return this.#core.bus.relay('session', { id: this.#id, note });
  }

  #withdraw(): void {
    const presence = this.#presence;
    this.#presence = undefined;
    this.#streamLease = undefined;
    presence?.close();
    this.#forgetIfUnused();
  }

  #forgetIfUnused(): void {
    if (this.#lines.size === 0 && !this.#presence) this.#forget();
  }
}
