import { setAlarm } from '../alarm.ts';
import type { Auth } from '../auth.ts';
import type { Core } from '../core.ts';
import { mask } from '../errors.ts';
import type { Line } from '../transport/line.ts';
import { HandoverListener } from './handover-listener.ts';
import type { Failure } from './note.ts';
import type { SessionRecord } from './record.ts';

/** How long a first stream waits to hear that a subscription from elsewhere has not changed. */
const DOUBT_MS = 1000;

/**
 * A session as a subscriber in this process: for as long as its stream is open here, and for a
 * few seconds' grace while it has none.
 */
export class Presence {
  readonly listener: HandoverListener;
  stream: Line | undefined;
  /** Settles when the list watches run. */
  readonly following: ReturnType<HandoverListener['follow']>;
  /** Whether it has followed the lists ever since `initialize`. */
  isOriginal = false;
  /** The ticket with which this replica last announced a stream. */
  ticket: string | undefined;
  readonly #core: Core;
  readonly #onLapse: () => void;
  #cancelGrace: (() => void) | undefined;

  constructor(core: Core, record: SessionRecord, auth: Auth | undefined, onLapse: () => void) {
    this.#core = core;
    this.#onLapse = onLapse;
    this.listener = new HandoverListener(core, auth);
    this.following = this.listener.follow(record.lists);
    this.extendGrace();
  }

  extendGrace(): void {
    this.#cancelGrace?.();
    if (!this.stream)
      this.#cancelGrace = setAlarm(this.#core.timeouts.sessionGraceMs, this.#onLapse);
  }

  /** Makes `line` the session's one stream. Nothing is sent on it until `catchUp` has run. */
  claim(line: Line): void {
    const former = this.stream;
    this.stream = line;
    former?.close('finished');
    this.listener.attach(undefined);
    this.listener.auth = line.auth;
    this.extendGrace();
    line.onEnding(() => this.stream === line && this.listener.flush(true));
    line.onClosed(() => {
      if (this.stream !== line) return;
      this.stream = undefined;
      this.listener.attach(undefined);
      this.extendGrace();
    });
  }

  /** Takes on the stored subscriptions, and notes everything that may have changed unheard. */
  async catchUp(uris: readonly string[], { lists, createdAt }: SessionRecord): Promise<void> {
    const { listener } = this;
    const isFirst = !listener.hasStreamed;
    // Later on, a stream is usually one that is reopened, and then nobody can vouch for anything.
    const mayBeVouchedFor = isFirst && Date.now() - createdAt < this.#core.timeouts.sessionGraceMs;
    const adoptions = listener.startStreaming(uris).map((uri) => {
      if (!mayBeVouchedFor) return this.adopt(uri);
      listener.doubt(uri);
      return listener.adopt(uri);
    });
    await Promise.all([this.following, ...adoptions]);
    if (mayBeVouchedFor && adoptions.length > 0) setAlarm(DOUBT_MS, () => this.#tellOfDoubts());

    if (isFirst && this.isOriginal) return;
    for (const kind of lists) {
      if (this.#core.listChanges.mayHaveChangedSince(kind, createdAt)) listener.changed(kind);
    }
  }

  /** Subscribes for a client that is still waiting for its answer. Gives the reason for a refusal. */
  async subscribe(uri: string, isNew: boolean): Promise<Failure | undefined> {
    try {
      await this.listener.subscribe(uri);
      if (isNew) this.listener.began(uri);
      return undefined;
    } catch (error) {
      const { code, message, data } = mask(error, this.#core.report);
      return { code, message, data };
    }
  }

  /** Takes on a subscription from elsewhere, and tells of it in case it changed on the way. */
  async adopt(uri: string): Promise<void> {
    const subscription = await this.listener.adopt(uri);
    // No rule can be asked about a resource that has gone, and its going is a change.
    if (subscription.route) this.listener.changed(subscription);
    else this.listener.changedAndCleared(subscription);
  }

  close(): void {
    const { stream } = this;
    this.stream = undefined;
    this.#cancelGrace?.();
    this.listener.close();
    stream?.close('finished');
  }

  #tellOfDoubts(): void {
    for (const uri of this.listener.takeDoubts()) this.adopt(uri).catch(this.#core.report);
  }
}
