import type { RequestId } from '@mcp-resources/protocol';
import {
  batchProblem,
  envelopeProblem,
  errorResponse,
  idOf,
  isResponse,
  nestsDeeperThan,
} from '@mcp-resources/protocol/wire';
import { invalidRequest, mask, outcomeOf, shuttingDown } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Quota } from '../base/quota.ts';
import type { ClientState, Session } from '../eras/codec.ts';
import { Batch } from './batch.ts';
import type { Core } from './core.ts';
import type { Outlet, Pending, Responder } from './outlet.ts';
import { serve } from './serve.ts';

/** What differs between a connection, a session and a stateless request. */
export interface ConversationKind {
  /** The limit on requests in flight. */
  readonly inFlight: Quota;
  readonly isStateless?: boolean;
  readonly beginSession?: ClientState['beginSession'];
  /** Takes a cancellation or an answer for a request that this process does not know. */
  readonly forward?: (message: JsonObject) => Promise<void>;
}

/** One client's side of JSON-RPC: sorts its messages, and knows which requests are open. */
export class Conversation implements ClientState {
  readonly inFlight: Quota;
  readonly isStateless: boolean;
  readonly beginSession: ClientState['beginSession'];
  session: Session | undefined;
  subscriptions: Quota | undefined;
  questions: ClientState['questions'];
  readonly #core: Core;
  readonly #forward: ConversationKind['forward'];
  #open: Map<unknown, Pending> | undefined;

  constructor(core: Core, kind: ConversationKind) {
    this.#core = core;
    this.inFlight = kind.inFlight;
    this.isStateless = kind.isStateless === true;
    this.beginSession = kind.beginSession;
    this.#forward = kind.forward;
  }

  receive(message: unknown, outlet: Outlet): void {
    const { limits } = this.#core;
    const isBatch = Array.isArray(message);
    const problem = isBatch && batchProblem(message, this.session?.state.revision, limits);
    if (problem) this.refuse(undefined, invalidRequest(problem), outlet);
    else if (isBatch) this.#receiveBatch(message, outlet);
    else this.#receiveOne(message, outlet, outlet);
  }

  /** Answers a message that no method got, with an error that is the same in every era. */
  refuse(message: unknown, error: unknown, outlet: Outlet, responder: Responder = outlet): void {
    const { observers, methods, report } = this.#core;
    const id = idOf(message);
    // An id that cannot be read was JSON-RPC's `null`, until MCP left it out.
    const unreadable =
      this.session && this.session.state.revision < '2025-11-25' ? null : undefined;
    responder.reply({ json: errorResponse(id ?? unreadable, mask(error, report)), error });

    const { method, params } = Object(message);
    if (typeof method !== 'string') return;
    observers.begin('request', method, Object(params), methods.get(method), {
      id,
      auth: outlet.auth,
    })?.(outcomeOf(error), error);
  }

  /** Remembers a request that was not answered at once. */
  track(request: Pending & { readonly id: RequestId }): void {
    this.#open ??= new Map();
    this.#open.set(request.id, request);
    request.defer(() => this.#open?.delete(request.id));
  }

  /** Applies a cancellation or an answer. Tells whether it was for a request known here. */
  settle(message: JsonObject): boolean {
    if (isResponse(message)) {
      const waiting = this.questions?.get(message.id);
      waiting?.(message);
      return waiting !== undefined;
    }
    const request = this.#open?.get((message.params as JsonObject | undefined)?.requestId);
    request?.cancel({ message: 'The client cancelled the request' });
    return request !== undefined;
  }

  #receiveBatch(messages: unknown[], outlet: Outlet): void {
    const opened: Pending[] = [];
    const batch = new Batch(this.#core, messages.length, outlet, (refusal) => {
      for (const request of opened) request.reject(refusal);
    });
    for (const message of messages) {
      const id = idOf(message);
      const responder = batch.responderFor(id);
      const isNew = !this.#open?.has(id);
      if (batch.refusal && id !== undefined) this.refuse(message, batch.refusal, outlet, responder);
      else this.#receiveOne(message, outlet, responder);
      const request = isNew && this.#open?.get(id);
      if (request) opened.push(request);
    }
  }

  #receiveOne(message: unknown, outlet: Outlet, responder: Responder): void {
    try {
      const problem = envelopeProblem(message);
      if (problem) throw invalidRequest(`Invalid request: ${problem}`);
      const sound = message as JsonObject;
      if (isResponse(sound) || sound.id === undefined) this.#takeNote(sound, outlet, responder);
      else this.#takeRequest(sound, outlet, responder);
    } catch (error) {
      this.refuse(message, error, outlet, responder);
    }
  }

  #takeRequest(message: JsonObject, outlet: Outlet, responder: Responder): void {
    const id = message.id as RequestId;
    const method = message.method as string;
    if (this.#core.activity.closed) throw shuttingDown();
    if (this.#open?.has(id))
      throw invalidRequest('Invalid request: a request with this id is still in flight');
    if (method === 'initialize' && responder !== outlet) {
      throw invalidRequest('Invalid request: initialize cannot be part of a batch');
    }
    if (!this.#core.methods.get(method)?.isStream) this.inFlight.demand(1);
    const params = (message.params ?? {}) as JsonObject;
    serve({ id, method, params, conversation: this, outlet, responder }, this.#core);
  }

  #takeNote(message: JsonObject, outlet: Outlet, responder: Responder): void {
    if (this.session && message.method === 'notifications/roots/list_changed')
      this.#core.callers.announce(this.session.id ?? outlet, 'rootsChanged');
    const concernsRequest = isResponse(message) || message.method === 'notifications/cancelled';
    const isForOthers = concernsRequest && !this.settle(message);
    const forwarded =
      isForOthers &&
      this.#forward &&
      !nestsDeeperThan(message, this.#core.limits.nesting + 1) &&
      this.#forward(message);
    if (!forwarded) {
      responder.noReply('finished');
      return;
    }
    forwarded.then(
      () => responder.noReply('finished'),
      (error) => this.refuse(message, error, outlet, responder),
    );
  }
}
