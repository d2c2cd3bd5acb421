import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { StoredSession } from '../backplane/backplane.ts';
import type { Core } from '../core.ts';
import type { SessionState } from '../eras/session.ts';
import { RefusedError, shuttingDown } from '../errors.ts';
import type { Call } from '../requests/call.ts';
import { Peer } from '../requests/peer.ts';
import { overLimit, Quota } from '../requests/quota.ts';
import { ReplyLine } from '../transport/reply-line.ts';
import type { Caller, Link, ReplyChannel, Sessions, StreamChannel } from '../transport/seam.ts';
import { HostedSession, policyOf } from './hosted-session.ts';
import { isStreaming, Lease } from './lease.ts';
import type { Note } from './note.ts';
import { readRecord, type SessionRecord, writeRecord } from './record.ts';

const SESSION_ID = /^[\da-f-]{36}$/;

/** Finds the session of each legacy message, wherever the session began. */
export class SessionHost implements Sessions {
  readonly #core: Core;
  readonly #hosted = new Map<string, HostedSession>();
  readonly #opening: Quota;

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
    core.closers.add(() => {
      for (const session of this.#hosted.values()) session.close();
    });
  }

  open(
    message: unknown,
    channel: ReplyChannel,
    caller: Caller,
    onSession: (id: string) => void,
  ): Link {
    const line = new ReplyLine(this.#core, channel, caller);
    const beginSession = async (state: SessionState, call: Call) =>
      onSession(await this.#create(state, call));
    new Peer(this.#core, { inFlight: this.#opening, beginSession }).receive(message, line);
    return line;
  }

  exchange(id: string, message: unknown, channel: ReplyChannel, caller: Caller): Link {
    const line = new ReplyLine(this.#core, channel, caller);
    return this.#serve(id, line, 'request', message, (session) => {
      line.preparing = false;
      session.peer.receive(message, line);
    });
  }

  stream(id: string, channel: StreamChannel, caller: Caller): Link {
    const line = new ReplyLine(this.#core, channel, caller);
    return this.#serve(id, line, 'stream', undefined, (session, lease) =>
      session.stream(line, lease, () => {
        line.preparing = false;
        channel.open();
        if (line.ending) line.end();
      }),
    );
  }

  end(id: string, channel: ReplyChannel, caller: Caller): Link {
    const line = new ReplyLine(this.#core, channel, caller);
    return this.#serve(id, line, 'request', undefined, async (session) => {
      await session.end(line);
      line.close('finished');
    });
  }

  async #create(state: SessionState, { auth }: Call): Promise<string> {
    const { backplane, bus, limits } = this.#core;
    const id = crypto.randomUUID();
    const record = { ...state, subject: auth?.subject ?? null, createdAt: Date.now() };
    const created = await bus.reach(
      backplane.sessions.create(id, writeRecord(record), policyOf(this.#core)),
    );
    if (!created) throw overLimit(limits, 'sessions');
    if (this.#core.closed) throw shuttingDown();
    await this.#host(id, record).begin(auth);
    return id;
  }

  #serve(
    id: string,
    line: ReplyLine,
    purpose: 'request' | 'stream',
    message: unknown,
    action: (session: HostedSession, lease: Lease) => unknown,
  ): Link {
    const serve = async () => {
      if (this.#core.closed) throw shuttingDown();
      if (!SESSION_ID.test(id)) throw unknownSession();
      const lease = new Lease(this.#core.backplane.sessions, id, line, purpose);
      const session = await this.#find(id, line, lease);
      if (session) await action(session, lease);
    };
    line.preparing = true;
    line.keep();
    serve().catch((error) =>
      new Peer(this.#core, { inFlight: this.#opening }).refuse(message, error, line),
    );
    return line;
  }

  /** The caller's session with `line` admitted to it, or nothing if the line has closed meanwhile. */
  async #find(id: string, line: ReplyLine, lease: Lease): Promise<HostedSession | undefined> {
    let stored: StoredSession | undefined;
    let record: SessionRecord | undefined;
    try {
      stored = await this.#core.bus.reach(lease.take());
      record = stored && readRecord(stored.record);
    } catch (error) {
      // While the store is away, a session that lives here carries on.
      record = this.#hosted.get(id)?.state;
      if (!record) throw error;
    }
    if (line.closed) return undefined;
    if (record?.subject !== (line.auth?.subject ?? null)) throw unknownSession();

    const session = this.#host(id, record);
    session.state = record;
    if (stored) session.isStreaming = isStreaming(stored);
    session.admit(line);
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

function unknownSession(): RefusedError {
  return new RefusedError(
    'unknown-session',
    ErrorCode.InvalidRequest,
    'Session not found. It may have expired: send initialize to start another.',
  );
}
