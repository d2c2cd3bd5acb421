import type { RequestId } from '@mcp-resources/protocol';
import type { Awaitable } from '../awaitable.ts';
import type { Core } from '../core.ts';
import { allowsBatches, createCall, unreadableId } from '../eras/era.ts';
import type { Session, SessionState } from '../eras/session.ts';
import { invalidRequest, mask, refusalOf, shuttingDown } from '../errors.ts';
import { isObject, type JsonObject, nestsDeeperThan } from '../json.ts';
import type { Line } from '../transport/line.ts';
import type { Call } from './call.ts';
import { isId } from './params.ts';
import type { Quota } from './quota.ts';
import { batchResponder, errorResponse, type Responder } from './wire.ts';

/** What differs between a connection, a session and a stateless request. */
export interface PeerHost {
  /** The room for requests in flight. */
  readonly inFlight: Quota;
  /** Begins a legacy session. Without it, the peer is stateless. */
  beginSession?(state: SessionState, call: Call): Awaitable<void>;
  /** Takes a cancellation or an answer for a request that this process does not know. */
  forward?(message: JsonObject): Promise<void>;
}

/** One client's side of JSON-RPC: sorts its messages, and knows which requests are open. */
export class Peer {
  readonly host: PeerHost;
  session: Session | undefined;
  /** What the client's listen requests hold together. */
  subscriptions: Quota | undefined;
  /** Who waits for the answer to each of our own requests. */
  questions: Map<unknown, (response: JsonObject) => void> | undefined;
  readonly #core: Core;
  #calls: Map<unknown, Call> | undefined;

  constructor(core: Core, host: PeerHost) {
    this.#core = core;
    this.host = host;
  }

  receive(message: unknown, line: Line): void {
    if (!Array.isArray(message)) {
      this.#receiveOne(message, line, line);
      return;
    }

    const { requestsInFlight } = this.#core.limits;
    const problem = !allowsBatches(this.session)
      ? 'Batches belong to revision 2025-03-26 only. Send one message at a time.'
      : message.length === 0 || message.length > requestsInFlight
        ? `A batch holds from 1 to ${requestsInFlight} messages (limits.requestsInFlight)`
        : undefined;
    if (problem) {
      this.refuse(undefined, invalidRequest(problem), line);
      return;
    }

    const responder = batchResponder(message.length, line);
    for (const item of message) this.#receiveOne(item, line, responder);
  }

  /** Answers a message with an error that is the same in every era. */
  refuse(message: unknown, error: unknown, responder: Responder): void {
    const isRequest = isObject(message) && !isResponse(message) && isId(message.id);
    const id = isRequest ? (message.id as RequestId) : unreadableId(this.session);
    const told = mask(error, this.#core.report);
    responder.reply(errorResponse(id, told), refusalOf(told));
  }

  /** Remembers a call that was not answered at once. */
  track(call: Call): void {
    const { id } = call.request;
    this.#calls ??= new Map();
    this.#calls.set(id, call);
    call.defer(() => this.#calls?.delete(id));
  }

  /** Applies a cancellation or an answer. Tells whether it was for a request known here. */
  settle(message: JsonObject): boolean {
    if (isResponse(message)) {
      const waiting = this.questions?.get(message.id);
      waiting?.(message);
      return waiting !== undefined;
    }
    const call = this.#calls?.get((message.params as JsonObject | undefined)?.requestId);
    call?.abort('The client cancelled the request');
    return call !== undefined;
  }

  #receiveOne(message: unknown, line: Line, responder: Responder): void {
    const problem = envelopeProblem(message);
    if (problem) {
      this.refuse(message, invalidRequest(`Invalid request: ${problem}`), responder);
      return;
    }

    const sound = message as JsonObject;
    if (isResponse(sound) || sound.id === undefined) {
      this.#takeNote(sound, responder);
      return;
    }
    try {
      this.#open(sound, line, responder).start();
    } catch (error) {
      this.refuse(sound, error, responder);
    }
  }

  #open(message: JsonObject, line: Line, responder: Responder): Call {
    const id = message.id as RequestId;
    const method = message.method as string;
    if (this.#core.closed) throw shuttingDown();
    if (this.#calls?.has(id))
      throw invalidRequest('Invalid request: a request with this id is still in flight');
    if (method === 'initialize' && responder !== line) {
      throw invalidRequest('Invalid request: initialize cannot be part of a batch');
    }
    this.host.inFlight.demand(1);
    const params = (message.params ?? {}) as JsonObject;
    return createCall(this.#core, { id, method, params, peer: this, line, responder });
  }

  #takeNote(message: JsonObject, responder: Responder): void {
    const concernsRequest = isResponse(message) || message.method === 'notifications/cancelled';
    const isForOthers = concernsRequest && !this.settle(message);
    const forwarded =
      isForOthers &&
      this.host.forward &&
      !nestsDeeperThan(message, this.#core.limits.nesting + 1) &&
      this.host.forward(message);
    if (!forwarded) {
      responder.dismiss('finished');
      return;
    }
    forwarded.then(
      () => responder.dismiss('finished'),
      (error) => this.refuse(message, error, responder),
    );
  }
}

function isResponse(message: JsonObject): boolean {
  return (
    message.method === undefined && (message.result !== undefined || message.error !== undefined)
  );
}

function envelopeProblem(message: unknown): string | undefined {
  if (!isObject(message)) return 'a message must be a JSON object';
  // Never answered, however odd: two peers could otherwise trade errors for ever.
  if (isResponse(message)) return undefined;
  if (message.jsonrpc !== '2.0') return 'jsonrpc must be "2.0"';
  if (typeof message.method !== 'string') return 'method must be a string';
  if (message.id !== undefined && !isId(message.id)) return 'id must be a string or a safe integer';
  // A notification gets no answer, even to say that its parameters are wrong.
  if (message.id !== undefined && !isObject(message.params ?? {}))
    return 'params must be an object';
  return undefined;
}
