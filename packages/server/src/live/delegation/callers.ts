import type { Bus } from '../../backplane/bus.ts';
import { andThen, attempt } from '../../base/awaitable.ts';
import { type Report, ResourceError } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import type { Origin } from '../../dispatch/origin.ts';
import type { Question } from '../../dispatch/request.ts';
import { asksThrough } from '../../features/delegation/asks.ts';
import type { DelegateCaller } from '../../features/delegation/delegate.ts';
import type { Asker, Mounted } from '../../features/delegation/delegates.ts';
import { type Address, addressOfPlace, identify } from './addresses.ts';
import { Groups } from './groups.ts';

const MOST_MISSED = 10_000;

type CallerEvent = 'ended' | 'rootsChanged';

/** A subscriber in this process, as a delegate reaches it. */
export interface Recipient {
  /** Tells whether it has a channel open, and so no other replica has the session's stream. */
  hear(method: string, params: JsonObject | undefined): boolean;
  /** Gives `undefined` if the client is not a legacy one. */
  ask(key: string, question: Question): Promise<unknown> | undefined;
}

interface Listener {
  readonly subject: string | undefined;
  tell(event: CallerEvent): void;
}

/** Makes the callers that delegates get, and carries what passes between the two outside requests. */
export class Callers {
  /** By the name of their address. */
  readonly #recipients = new Groups<Recipient>();
  /** The changes to lists that came for a session while its stream was not here, oldest first. */
  readonly #missed = new Map<string, Set<string>>();
  readonly #listeners = new Groups<Listener>();
  /** Whether each channel that somebody listens to has closed. */
  readonly #closed = new WeakMap<object, boolean>();
  readonly #bus: Bus;
  readonly #report: Report;
  #isUsed = false;

  constructor(bus: Bus, report: Report) {
    this.#bus = bus;
    this.#report = report;
    bus.onDelegated(({ to, reach, event, method, params }) => {
      const address = { name: String(to), reach } as Address;
      if (event === 'ended' || event === 'rootsChanged') this.#tell(address.name, event);
      else if (typeof method === 'string')
        this.#deliver(address, method, isObject(params) ? params : undefined);
    });
  }

  /** Until this is called, no other replica is told of a session's events. */
  start(): void {
    this.#isUsed = true;
  }

  async of({ origin, auth }: Omit<Asker, 'signal'>, mounted: Mounted): Promise<DelegateCaller> {
    const { address, id } = await identify(origin, auth);
    return {
      id,
      auth,
      client: origin.client,
      revision: origin.revision,
      notify: (method, params) => {
        const send = (isAllowed: boolean) => isAllowed && this.#notify(address, method, params);
        attempt(() => andThen(mounted.allows(auth), send), this.#report);
      },
      listen: (tell) => this.#listen(address, { subject: auth?.subject, tell }),
      ...asksThrough((key, question) => this.#ask(address, key, question)),
    };
  }

  /** Tells the delegates on every replica of something that happened on a connection or session. */
  announce(place: Origin['place'], event: CallerEvent): void {
    if (!this.#isUsed) return;
    const { name, reach } = addressOfPlace(place);
    this.#tell(name, event);
    if (reach !== 'here') this.#publish({ to: name, event });
  }

  disconnect(subject: string): void {
    for (const listener of this.#listeners.all()) {
      if (listener.subject === subject) attempt(() => listener.tell('ended'), this.#report);
    }
  }

  addRecipient(name: string, recipient: Recipient): void {
    this.#recipients.add(name, recipient);
    for (const method of this.#missed.get(name) ?? []) recipient.hear(method, undefined);
    this.#missed.delete(name);
  }

  removeRecipient(name: string, recipient: Recipient): void {
    this.#recipients.delete(name, recipient);
  }

  #notify(address: Address, method: string, params: JsonObject | undefined): void {
    const { name, reach } = address;
    const isStreamHere = this.#deliver(address, method, params);
    if (reach === 'replicas' || (reach === 'stream' && !isStreamHere)) {
      this.#publish({ to: name, reach, method, params });
    }
  }

  #deliver({ name, reach }: Address, method: string, params: JsonObject | undefined): boolean {
    const heard = this.#recipients.get(name).map((recipient) => recipient.hear(method, params));
    if (heard.includes(true)) return true;
    // A stream that opens is told of all its URIs anyway, but of a list only if that has changed.
    if (reach === 'stream' && method.endsWith('/list_changed')) {
      this.#missed.set(name, (this.#missed.get(name) ?? new Set<string>()).add(method));
      const [oldest = ''] = this.#missed.keys();
      if (this.#missed.size > MOST_MISSED) this.#missed.delete(oldest);
    }
    return false;
  }

  async #ask({ name }: Address, key: string, question: Question): Promise<unknown> {
    for (const recipient of this.#recipients.get(name)) {
      const answer = recipient.ask(key, question);
      if (answer) return answer;
    }
    throw new ResourceError(
      'Outside a request, only a legacy client whose stream is here can be asked',
    );
  }

  #listen({ name, channel }: Address, listener: Listener): () => void {
    this.#listeners.add(name, listener);
    if (channel && !this.#closed.has(channel)) {
      this.#closed.set(channel, false);
      channel.onClosed(() => {
        this.#closed.set(channel, true);
        queueMicrotask(() => this.#tell(name, 'ended'));
      });
    } else if (channel && this.#closed.get(channel)) {
      queueMicrotask(() => this.#tell(name, 'ended'));
    }
    return () => this.#listeners.delete(name, listener);
  }

  #tell(name: string, event: CallerEvent): void {
    for (const listener of this.#listeners.get(name)) {
      if (event === 'ended') this.#listeners.delete(name, listener);
      attempt(() => listener.tell(event), this.#report);
    }
  }

  #publish(note: JsonObject): void {
    attempt(() => this.#bus.publishDelegated(note), this.#report);
  }
}
