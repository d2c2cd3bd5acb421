import type { LoggingLevel } from '@mcp-resources/protocol';
import { LOGGING_LEVELS } from '@mcp-resources/protocol/constants';
import { notification, toBase64 } from '@mcp-resources/protocol/wire';
import { uriKey } from '@mcp-resources/uri-template/spelling';
import type { Bus } from '../backplane/bus.ts';
import { andThen, attempt } from '../base/awaitable.ts';
import { type Report, ResourceError } from '../base/errors.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import type { Origin, Question } from '../dispatch/request.ts';
import { Groups } from '../features/catalog/groups.ts';
import type { DelegateCaller } from '../features/delegation/delegate.ts';
import type { Asker, Mounted } from '../features/delegation/delegates.ts';
import { asksThrough } from '../features/delegation/forward.ts';
import { callerKey } from './caller-key.ts';
import type { Output, Receiver, Subscription } from './subscription.ts';

const MOST_MISSED = 10_000;

type CallerEvent = 'ended' | 'rootsChanged';

/** Names the connection, session or authenticated caller that a delegate's notifications are for. */
interface Address {
  readonly name: string;
  /** Who else may know it: any number of replicas, the one with a session's stream, or none. */
  readonly reach: 'replicas' | 'stream' | 'here';
  /** Whether it is that of a channel which has closed. */
  isClosed?: boolean;
}

interface Listener {
  readonly subject: string | undefined;
  tell(event: CallerEvent): void;
}

/** Makes the callers that delegates get, and carries what passes between the two outside requests. */
export class Callers {
  /** Until a delegate is mounted, no other replica is told of a session's events. */
  isUsed = false;
  /** By the name of their address. */
  readonly recipients = new Groups<Recipient>();
  /** The changes to lists that came for a session while its stream was not here, oldest first. */
  readonly #missed = new Map<string, Set<string>>();
  readonly #listeners = new Groups<Listener>();
  readonly #channels = new WeakMap<object, Address>();
  readonly #bus: Bus;
  readonly #report: Report;

  constructor(bus: Bus, report: Report) {
    this.#bus = bus;
    this.#report = report;
    bus.onNote('delegated', ({ to, reach, event, method, params }) => {
      const address = { name: String(to), reach } as Address;
      if (event === 'ended' || event === 'rootsChanged') this.#tell(address.name, event);
      else if (typeof method === 'string')
        this.#deliver(address, method, isObject(params) ? params : undefined);
    });
  }

  async of({ origin, auth }: Asker, mounted: Mounted): Promise<DelegateCaller> {
    const { address, id } = await this.identify({ origin, auth });
    return {
      id,
      auth,
      client: origin.client,
      revision: origin.revision,
      hasConnection: address.reach === 'here' && !origin.isStateless,
      notify: (method, params) => {
        const send = (isAllowed: boolean) => isAllowed && this.#notify(address, method, params);
        attempt(() => andThen(!mounted.isOver && mounted.allows(auth), send), this.#report);
      },
      listen: (tell) => this.#listen(address, { subject: auth?.subject, tell }),
      ...asksThrough((key, question) => this.#ask(address, key, question)),
    };
  }

  /** Gives the address, and an id that also tells apart the tokens that one session may see. */
  async identify({ origin, auth }: Asker): Promise<{ address: Address; id: string }> {
    const key = callerKey(auth);
    // A hash, since it goes to other replicas, and `auth` may hold a token.
    const hash = key && (await crypto.subtle.digest('SHA-256', new TextEncoder().encode(key)));
    const who = hash && toBase64(new Uint8Array(hash));
    const address: Address =
      origin.isStateless && who ? { name: who, reach: 'replicas' } : this.addressOf(origin.place);
    // Where the fields of `auth` cannot be compared, the place and its one subject must do.
    const id = `${address.name} ${origin.revision} ${who ?? JSON.stringify(auth?.scopes)}`;
    return { address, id };
  }

  /** Tells the delegates on every replica of something that happened on a connection or session. */
  announce(place: Origin['place'], event: CallerEvent): void {
    if (!this.isUsed) return;
    const { name, reach } = this.addressOf(place);
    this.#tell(name, event);
    if (reach !== 'here') this.#publish({ to: name, event });
  }

  disconnect(subject: string): void {
    for (const listener of this.#listeners.all()) {
      if (listener.subject === subject) attempt(() => listener.tell('ended'), this.#report);
    }
  }

  addRecipient(name: string, recipient: Recipient): void {
    this.recipients.add(name, recipient);
    for (const method of this.#missed.get(name) ?? []) recipient.hear(method, undefined);
    this.#missed.delete(name);
  }

  #notify(address: Address, method: string, params: JsonObject | undefined): void {
    const { name, reach } = address;
    const isStreamHere = this.#deliver(address, method, params);
    if (reach === 'replicas' || (reach === 'stream' && !isStreamHere)) {
      this.#publish({ to: name, reach, method, params });
    }
  }

  #deliver({ name, reach }: Address, method: string, params: JsonObject | undefined): boolean {
    const heard = [...this.recipients.get(name)].map((recipient) => recipient.hear(method, params));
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
    for (const recipient of this.recipients.get(name)) {
      const answer = recipient.ask(key, question);
      if (answer) return answer;
    }
    throw new ResourceError(
      'Outside a request, only a legacy client whose stream is here can be asked',
    );
  }

  #listen({ name, isClosed }: Address, listener: Listener): () => void {
    this.#listeners.add(name, listener);
    if (isClosed) queueMicrotask(() => this.#tell(name, 'ended'));
    return () => this.#listeners.delete(name, listener);
  }

  /** The address of a connection or a session, whoever is calling on it. */
  addressOf(place: Origin['place']): Address {
    if (typeof place === 'string') return { name: place, reach: 'stream' };
    const known = this.#channels.get(place);
    if (known) return known;
    const address: Address = { name: crypto.randomUUID(), reach: 'here' };
    this.#channels.set(place, address);
    place.onClosed(() => {
      address.isClosed = true;
      queueMicrotask(() => this.#tell(address.name, 'ended'));
    });
    return address;
  }

  #tell(name: string, event: CallerEvent): void {
    for (const listener of [...this.#listeners.get(name)]) {
      if (event === 'ended') this.#listeners.delete(name, listener);
      attempt(() => listener.tell(event), this.#report);
    }
  }

  #publish(note: JsonObject): void {
    attempt(() => this.#bus.publishNote('delegated', note), this.#report);
  }
}

/** A subscriber's origin. That of a legacy session can also put a question to its client. */
export interface SubscriberOrigin extends Origin {
  readonly session?: { readonly logLevel: LoggingLevel } | undefined;
  ask?(key: string, question: Question, output: Output, signal: AbortSignal): Promise<unknown>;
}

interface Listening extends Receiver {
  readonly origin: SubscriberOrigin;
  readonly output: Output | undefined;
  readonly subscriptions: ReadonlyMap<string, Subscription>;
}

/** Turns what a delegate sends to a caller into what one subscriber has asked to hear. */
export class Recipient {
  /** The name of its address, once it gets what is sent there. */
  readonly address: Promise<string>;
  readonly #subscriber: Listening;
  readonly #callers: Callers;
  /** The open questions, each with what to call when there is a channel to send it on. */
  readonly #questions = new Map<AbortController, () => void>();

  constructor(subscriber: Listening, callers: Callers) {
    this.#subscriber = subscriber;
    this.#callers = callers;
    this.address = callers.identify(subscriber).then(({ address: { name } }) => {
      callers.addRecipient(name, this);
      return name;
    });
  }

  /** Tells whether it has the session's stream, so that no other replica does. */
  hear(method: string, params: JsonObject | undefined): boolean {
    const subscriber = this.#subscriber;
    if (method === 'notifications/resources/updated') {
      const subscription = this.#nearest(uriKey(String(params?.uri)));
      if (subscription?.delegated) subscriber.changed(subscription);
    } else if (method.endsWith('/list_changed')) {
      const kind = subscriber.lists.find((kind) => method === `notifications/${kind}/list_changed`);
      if (kind) subscriber.changed(kind);
    } else if (this.#wants(method, params)) {
      subscriber.output?.offer(notification(method, params));
    }
    return subscriber.output !== undefined && subscriber.origin.ask !== undefined;
  }

  /** Gives `undefined` if the client is not a legacy one. */
  ask(key: string, question: Question): Promise<unknown> | undefined {
    const { ask } = this.#subscriber.origin;
    if (!ask) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    // A session's first request may overtake the opening of its stream.
    return new Promise<Output>((resolve, reject) => {
      const wake = () => this.#subscriber.output && resolve(this.#subscriber.output);
      this.#questions.set(controller, wake);
      signal.addEventListener('abort', () => reject(signal.reason));
      wake();
    })
      .then((output) => ask(key, question, output, signal))
      .finally(() => this.#questions.delete(controller));
  }

  attached(): void {
    for (const wake of this.#questions.values()) wake();
  }

  close(): void {
    const reason = new ResourceError('The client has no stream on which to ask it');
    for (const controller of this.#questions.keys()) controller.abort(reason);
    this.address.then((name) => this.#callers.recipients.delete(name, this));
  }

  /** The protocol lets an update name a part of the resource that was subscribed to. */
  #nearest(key: string): Subscription | undefined {
    const { subscriptions } = this.#subscriber;
    const ends = [...key.matchAll(/[/?#]/g)].flatMap(({ index }) => [index, index + 1]);
    const end = [...ends, key.length].reverse().find((end) => subscriptions.has(key.slice(0, end)));
    return subscriptions.get(key.slice(0, end));
  }

  #wants(method: string, params: JsonObject | undefined): boolean {
    const { session } = this.#subscriber.origin;
    if (!session || method !== 'notifications/message') return session !== undefined;
    const severity = LOGGING_LEVELS.indexOf(params?.level as LoggingLevel);
    return severity >= LOGGING_LEVELS.indexOf(session.logLevel);
  }
}
