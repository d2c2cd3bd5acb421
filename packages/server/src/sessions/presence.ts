import { setAlarm } from '../alarm.ts';
import type { Auth } from '../auth.ts';
import type { Core } from '../core.ts';
import { Listener } from '../live/listener.ts';
import { uriKey } from '../resources/uri-key.ts';
import type { Line } from '../transport/line.ts';
import type { SessionRecord } from './record.ts';

/**
 * A session as a subscriber in this process: for as long as its stream is open here, and for a
 * few seconds' grace while it has none.
 */
export class Presence {
  readonly listener: Listener;
  stream: Line | undefined;
  /** Settles when the list watches run. */
  readonly following: ReturnType<Listener['follow']>;
  readonly #core: Core;
  readonly #onLapse: () => void;
  /** Once a stream has been written to, nobody knows how much of it arrived. */
  #hasStreamed = false;
  #cancelGrace: (() => void) | undefined;

  constructor(core: Core, record: SessionRecord, auth: Auth | undefined, onLapse: () => void) {
    this.#core = core;
    this.#onLapse = onLapse;
    this.listener = new Listener(core, auth);
    this.following = this.listener.follow(record.lists);
    this.extendGrace();
  }

  /** The subscribed URIs, by key. */
  get subscriptions(): Map<string, string> {
    return new Map([...this.listener.subscriptions].map(([key, { uri }]) => [key, uri]));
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
  async catchUp(
    uris: readonly string[],
    { lists, createdAt }: SessionRecord,
    isNew: boolean,
  ): Promise<void> {
    const { listener } = this;
    const isComplete = !isNew && !this.#hasStreamed;
    this.#hasStreamed = true;
    const unheard = uris.filter((uri) => !isComplete || !listener.subscriptions.has(uriKey(uri)));
    await Promise.all([this.following, ...unheard.map((uri) => this.adopt(uri))]);
    if (isComplete) return;
    for (const kind of lists) {
      if (this.#core.listChanges.mayHaveChangedSince(kind, createdAt)) listener.changed(kind);
    }
  }

  /** Takes on a subscription from elsewhere, and tells of it in case it changed on the way. */
  async adopt(uri: string): Promise<void> {
    const subscription = await this.listener.adopt(uri);
    // No rule can be asked about a resource that has gone, and its going is a change.
    if (!subscription.route) subscription.clearance = 'granted';
    this.listener.changed(subscription);
  }

  close(): void {
    const { stream } = this;
    this.stream = undefined;
    this.#cancelGrace?.();
    this.listener.close();
    stream?.close('finished');
  }
}
