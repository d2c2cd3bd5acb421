import type { LoggingLevel } from '@mcp-resources/protocol';
import { LOGGING_LEVELS } from '@mcp-resources/protocol/constants';
import { notification } from '@mcp-resources/protocol/wire';
import { uriKey } from '@mcp-resources/uri-template/spelling';
import { ResourceError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Origin, Question } from '../dispatch/request.ts';
import type { Callers } from './callers.ts';
import type { Output, Receiver, Subscription } from './subscription.ts';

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
