import type { ClientCapabilities, Implementation, LoggingLevel } from '@mcp-resources/protocol';
import { ErrorCode, MetaKey, MODERN_REVISION, REVISIONS } from '@mcp-resources/protocol/constants';
import { type InputRequired, InputRound } from '../asking/input-round.ts';
import type { Question } from '../asking/question.ts';
import type { Awaitable } from '../awaitable.ts';
import type { Client } from '../context.ts';
import type { Core } from '../core.ts';
import { RefusedError, type ResourceError, refusalOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { Call, type Incoming } from '../requests/call.ts';
import { type Method, SHARED_METHODS } from '../requests/methods.ts';
import { invoke } from '../requests/middleware.ts';
import * as is from '../requests/params.ts';
import { errorResponse } from '../requests/wire.ts';
import { listen } from './listen.ts';
import { modernResponse } from './modern-response.ts';

function discover(_params: unknown, call: Call): object {
  const { core } = call;
  call.cache = core.listCache;
  const { instructions } = core.options;
  return { supportedVersions: [...REVISIONS], capabilities: core.capabilities, instructions };
}

const METHODS = new Map<string, Method>([
  ...Object.entries(SHARED_METHODS),
  ['server/discover', { check: is.object, run: discover, cacheable: true }],
  ['subscriptions/listen', listen],
]);

const checkRetry = is.fields({
  inputResponses: is.optional(is.object),
  requestState: is.optional(is.string),
});

/** A request of revision 2026-07-28, which brings all of its context along. */
export class ModernCall extends Call {
  readonly client: Client;
  /** What ends a listen request gracefully. */
  onWindDown: (() => void) | undefined;
  protected readonly logLevel: LoggingLevel | undefined;
  readonly #method: Method;
  #round: InputRound | undefined;
  /** What the request is about, from before middleware or a handler could change it. */
  #subject: (() => unknown) | undefined;
  #isRetry = false;

  /** Throws for a request that cannot be served at all. */
  constructor(core: Core, request: Incoming, meta: JsonObject) {
    super(core, request);
    checkRevision(meta[MetaKey.ProtocolVersion]);
    const capabilities = meta[MetaKey.ClientCapabilities] as ClientCapabilities;
    const info = meta[MetaKey.ClientInfo] as Implementation | undefined;
    const logLevel = meta[MetaKey.LogLevel] as LoggingLevel | undefined;
    try {
      is.object(capabilities, MetaKey.ClientCapabilities, core.limits);
      if (info !== undefined) is.implementation(info, MetaKey.ClientInfo, core.limits);
      if (logLevel !== undefined) is.loggingLevel(logLevel, MetaKey.LogLevel, core.limits);
    } catch (error) {
      throw new RefusedError('bad-request', ErrorCode.InvalidParams, (error as Error).message);
    }
    const method = METHODS.get(request.method);
    if (!method || method.offered?.(core) === false) {
      throw new RefusedError(
        'unknown-method',
        ErrorCode.MethodNotFound,
        `Method not found: ${request.method}`,
      );
    }
    this.client = { name: info?.name, version: info?.version, capabilities };
    this.logLevel = logLevel;
    this.#method = method;
  }

  windDown(): void {
    this.onWindDown?.();
  }

  protected run(): Awaitable<object> {
    const { method: name, params } = this.request;
    const method = this.#method;
    const { inputResponses, requestState } = params;
    method.check(params, 'params', this.core.limits);
    this.#subject = method.subject?.(params);
    if (method.subject && (inputResponses !== undefined || requestState !== undefined)) {
      return this.#retry();
    }
    return invoke(name, method, params, this);
  }

  protected put(key: string, question: Question): Promise<unknown> {
    return this.#inputRound().ask(key, question);
  }

  protected sendResult(result: JsonObject): void {
    const { id, responder } = this.request;
    // The answers that a retry brings are no part of a cache's key.
    const cache = this.#isRetry ? {} : (this.cache ?? {});
    responder.reply(modernResponse(id, result, this.core, this.#method.cacheable && cache));
  }

  protected sendError(error: ResourceError): void {
    const { id, responder } = this.request;
    const code = error.code === ErrorCode.ResourceNotFound ? ErrorCode.InvalidParams : error.code;
    responder.reply(errorResponse(id, error, code), refusalOf(error));
  }

  async #retry(): Promise<object> {
    const { method: name, params } = this.request;
    this.#isRetry = true;
    checkRetry(params, 'params', this.core.limits);
    if (params.requestState !== undefined)
      await this.#inputRound().restore(params.requestState as string);
    this.checkNotDone();
    return invoke(name, this.#method, params, this);
  }

  #inputRound(): InputRound {
    const { id, responder } = this.request;
    const finish = (required: InputRequired) => {
      const json = modernResponse(id, { resultType: 'input_required', ...required }, this.core);
      this.interrupt('The handler will run again with the answer', () => responder.reply(json));
    };
    this.#round ??= new InputRound(this, this.#subject?.() ?? null, finish);
    return this.#round;
  }
}

function checkRevision(requested: unknown): void {
  if (requested === MODERN_REVISION) return;
  if (typeof requested !== 'string') {
    throw new RefusedError(
      'bad-request',
      ErrorCode.InvalidParams,
      `Invalid params: _meta must name the revision in "${MetaKey.ProtocolVersion}". A client of an earlier revision starts with initialize.`,
    );
  }
  throw new RefusedError(
    'bad-request',
    ErrorCode.UnsupportedProtocolVersion,
    `Unsupported protocol version. Name ${MODERN_REVISION} in _meta, or an earlier revision in initialize.`,
    { supported: REVISIONS, requested },
  );
}
