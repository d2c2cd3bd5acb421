import type { LoggingLevel } from '@mcp-resources/protocol';
import {
  ErrorCode,
  LEGACY_REVISIONS,
  type LegacyRevision,
} from '@mcp-resources/protocol/constants';
import { requestFromClient } from '../asking/client-request.ts';
import { checkAnswer, checkQuestion, type Question } from '../asking/question.ts';
import type { Awaitable } from '../awaitable.ts';
import type { Client } from '../context.ts';
import type { Core } from '../core.ts';
import { RefusedError, ResourceError, refusalOf } from '../errors.ts';
import { Call, type Incoming } from '../requests/call.ts';
import { invoke } from '../requests/middleware.ts';
import { errorResponse, resultResponse } from '../requests/wire.ts';
import { downgradeQuestion, downgradeResult } from './downgrade.ts';
import { clientOf, LEGACY_METHODS } from './legacy-methods.ts';

/** A request of a revision that keeps its context in a session. */
export class LegacyCall extends Call {
  readonly client: Client;
  readonly #revision: LegacyRevision;
  #asking: AbortController | undefined;

  constructor(core: Core, request: Incoming) {
    super(core, request);
    const state = request.method === 'initialize' ? undefined : request.peer.session?.state;
    this.client = state?.client ?? clientOf(request.params);
    this.#revision = state?.revision ?? LEGACY_REVISIONS[0];
  }

  windDown(): void {
    this.#stopAsking(new ResourceError('The connection is ending, so the client cannot answer'));
  }

  override interrupt(why: string, respond: () => void): void {
    super.interrupt(why, () => {
      // Over HTTP the response closes the line, so open questions are withdrawn before it.
      this.#stopAsking(new DOMException(why, 'AbortError'));
      respond();
    });
  }

  protected get logLevel(): LoggingLevel | undefined {
    return this.request.peer.session?.state.logLevel;
  }

  protected run(): Awaitable<object> {
    const { method: name, params } = this.request;
    const method = LEGACY_METHODS.get(name);
    if (!method || method.offered?.(this.core) === false) {
      throw new ResourceError(`Method not found: ${name}`, { code: ErrorCode.MethodNotFound });
    }
    method.check(params, 'params', this.core.limits);
    return invoke(name, method, params, this);
  }

  protected async put(key: string, question: Question): Promise<unknown> {
    if (!this.#asking) {
      this.#asking = new AbortController();
      this.defer(() => this.#stopAsking(this.signal.reason));
    }
    await checkQuestion(key, question, this.client.capabilities).catch((error) => {
      // The code for a missing capability came with the modern revision.
      throw error instanceof RefusedError
        ? new ResourceError(error.message, { code: ErrorCode.InvalidRequest, data: error.data })
        : error;
    });
    const sent = downgradeQuestion(question, this.#revision);
    const answer = await requestFromClient(key, sent, this, this.#asking.signal);
    await checkAnswer(key, question, answer, this.core.limits);
    return answer;
  }

  protected sendResult(result: object): void {
    const { id, method, responder } = this.request;
    responder.reply(resultResponse(id, downgradeResult(method, result, this.#revision)));
  }

  protected sendError(error: ResourceError): void {
    const { id, responder } = this.request;
    responder.reply(errorResponse(id, error), refusalOf(error));
  }

  #stopAsking(reason: unknown): void {
    this.#asking ??= new AbortController();
    this.#asking.abort(reason);
  }
}
