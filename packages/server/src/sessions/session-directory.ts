import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { StoredSession } from '../backplane/backplane.ts';
import { MemorySessionStore } from '../backplane/memory-session-store.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { RefusedError, shuttingDown } from '../base/errors.ts';
import { overLimit, Quota } from '../base/quota.ts';
import type { McpRequest } from '../dispatch/request.ts';
import type { SessionState } from '../eras/codec.ts';
import type { Caller, Link, ReplyChannel, Sessions, StreamChannel } from '../rpc/channel.ts';
import { Conversation } from '../rpc/conversation.ts';
import type { Core } from '../rpc/core.ts';
import { ReplyOutlet } from '../rpc/outlet.ts';
import { type Note, readRecord, type SessionRecord, writeRecord } from './formats.ts';
import { HeldStreams } from './held-streams.ts';
import { HostedSession } from './hosted-session.ts';
import { isStreaming, Lease, policyOf } from './lease.ts';

const SESSION_ID = /^[\da-f-]{36}$/;

type Action = (session: HostedSession, lease: Lease) => Awaitable<void>;

/** Finds the session of each legacy message, wherever the session began. */
export class SessionDirectory implements Sessions {
  readonly #core: Core;
  readonly #hosted = new Map<string, HostedSession>();
  readonly #opening: Quota;
  readonly #held: HeldStreams;

  constructor(core: Core) {
    this.#core = core;
    this.#opening = new Quota(core.limits, 'statelessRequests');
    core.bus.on('session', ({ id, note }) => {
      this.#hosted
        .get(id)
        ?.hear(note as Note)
        .catch(core.report);
    });
    core.bus.onGap(() => {
      for (const session of this.#hosted.values()) session.recover().catch(core.report);
    });
    this.#held = new HeldStreams(core);
  }

  /** Ends this replica's part in every session, or in those of one subject. */
  close(subject?: string): void {
    for (const session of this.#hosted.values()) {
      if (subject === undefined || session.state.subject === subject) session.close();
    }
  }

  open(
    message: unknown,
    channel: ReplyChannel,
    caller: Caller,
    onSession: (id: string) => void,
  ): Link {
    const outlet = new ReplyOutlet(this.#core, channel, caller);
    const beginSession = async (state: SessionState, request: McpRequest) =>
      onSession(await this.#create(state, request));
    const kind = { inFlight: this.#opening, isStateless: true, beginSession };
    if (!outlet.closed) new Conversation(this.#core, kind).receive(message, outlet);
    return outlet;
  }

  exchange(id: string, message: unknown, channel: ReplyChannel, caller: Caller): Link {
    const outlet = new ReplyOutlet(this.#core, channel, caller);
    if (outlet.closed || this.#exchangeAtOnce(id, message, outlet)) return outlet;
    return this.#serve(id, outlet, message, (session) =>
      session.conversation.receive(message, outlet),
    );
  }

  stream(id: string, channel: StreamChannel, caller: Caller): Link {
    const outlet = new ReplyOutlet(this.#core, channel, caller);
    let isOpen = false;
    const open = () => {
      if (!isOpen) channel.open();
      isOpen = true;
    };
    const start: Action = (session, lease) => session.stream(outlet, lease, open);
    return this.#serve(id, outlet, undefined, start, open);
  }

  end(id: string, channel: ReplyChannel, caller: Caller): Link {
    const outlet = new ReplyOutlet(this.#core, channel, caller);
    return this.#serve(id, outlet, undefined, async (session) => {
      await session.end(outlet);
      outlet.close('finished');
    });
  }

  async #create(state: SessionState, { auth }: McpRequest): Promise<string> {
    const { store, bus, limits } = this.#core;
    const id = crypto.randomUUID();
    const record = { ...state, subject: auth?.subject ?? null, createdAt: Date.now() };
    const created = await bus.reach(store.create(id, writeRecord(record), policyOf(this.#core)));
    if (!created) throw overLimit(limits, 'sessions');
    if (this.#core.activity.closed) throw shuttingDown();
    await this.#host(id, record).begin(auth);
    return id;
  }

  /** A store in memory needs no waiting, and a request that ends in this tick needs no lease. */
  #exchangeAtOnce(id: string, message: unknown, outlet: ReplyOutlet): boolean {
    const { store, activity } = this.#core;
    const stored = store instanceof MemorySessionStore && !activity.closed && store.touch(id);
    const record = stored && this.#recordOf(id, stored);
    if (!record || !belongsTo(record, outlet)) return false;

    this.#join(id, record, stored, outlet).conversation.receive(message, outlet);
    outlet.keep();
    if (!outlet.closed) void new Lease(store, id, outlet, 'request').take();
    return true;
  }

  /** Only a stream has `onHeld`, as only a stream waits for a store that is away. */
  #serve(
    id: string,
    outlet: ReplyOutlet,
    message: unknown,
    action: Action,
    onHeld?: () => void,
  ): Link {
    if (outlet.closed) return outlet;
    // While the message waits for its session, it has no request that would hold the outlet open.
    const onReady = outlet.owe();
    let lease: Lease | undefined;
    const findAndAct = async () => {
      if (this.#core.activity.closed) throw shuttingDown();
      if (!SESSION_ID.test(id)) throw unknownSession();
      lease ??= new Lease(this.#core.store, id, outlet, onHeld ? 'stream' : 'request');
      const session = await this.#find(id, outlet, lease);
      if (!session) return;
      await action(session, lease);
      onReady();
    };
    outlet.keep();
    findAndAct().catch((error) => {
      if (onHeld && this.#held.hold(outlet, error, findAndAct)) onHeld();
      else new Conversation(this.#core, { inFlight: this.#opening }).refuse(message, error, outlet);
    });
    return outlet;
  }

  /** The caller's session with `outlet` added to it, or nothing if the outlet has closed meanwhile. */
  async #find(id: string, outlet: ReplyOutlet, lease: Lease): Promise<HostedSession | undefined> {
    let stored: StoredSession | undefined;
    let record: SessionRecord | undefined;
    try {
      stored = await this.#core.bus.reach(lease.take());
      record = stored && this.#recordOf(id, stored);
    } catch (error) {
      // While the store is away, a session that lives here carries on.
      record = this.#hosted.get(id)?.state;
      if (!record) throw error;
    }
    if (outlet.closed) return undefined;
    if (!record || !belongsTo(record, outlet)) throw unknownSession();
    return this.#join(id, record, stored, outlet);
  }

  #recordOf(id: string, { record }: StoredSession): SessionRecord {
    const session = this.#hosted.get(id);
    return session?.stateText === record ? session.state : readRecord(record);
  }

  #join(
    id: string,
    record: SessionRecord,
    stored: StoredSession | undefined,
    outlet: ReplyOutlet,
  ): HostedSession {
    const session = this.#host(id, record);
    session.state = record;
    if (stored) {
      session.stateText = stored.record;
      session.isStreaming = isStreaming(stored);
    }
    session.addOutlet(outlet);
    return session;
  }

  #host(id: string, record: SessionRecord): HostedSession {
    const known = this.#hosted.get(id);
    if (known) return known;
    const forget = () => this.#hosted.get(id) === session && this.#hosted.delete(id);
    const session: HostedSession = new HostedSession(this.#core, id, record, forget);
    this.#hosted.set(id, session);
    return session;
  }
}

function belongsTo({ subject }: SessionRecord, { auth }: Caller): boolean {
  return subject === (auth?.subject ?? null);
}

function unknownSession(): RefusedError {
  return new RefusedError(
    'unknown-session',
    ErrorCode.InvalidRequest,
    'Session not found. It may have expired: send initialize to start another.',
  );
}
