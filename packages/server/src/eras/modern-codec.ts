import type { ClientCapabilities, Implementation, RequestId } from '@mcp-resources/protocol';
import { ErrorCode, MetaKey, MODERN_REVISION, REVISIONS } from '@mcp-resources/protocol/constants';
import {
  clientProblem,
  errorResponse,
  paramsProblem,
  resultResponse,
  retryProblem,
  toWire,
} from '@mcp-resources/protocol/wire';
import { HandlerError, methodNotFound, RefusedError, refuseParams } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { CacheHint, Limits } from '../base/options.ts';
import type { Client } from '../dispatch/context.ts';
import { throwIfAborted } from '../dispatch/request.ts';
import type { Services } from '../dispatch/services.ts';
import { type InputRequired, InputRound } from './asking/input-round.ts';
import type { Codec, WireRequest } from './codec.ts';
import { fieldsOf } from './result-fields.ts';

/** Revision 2026-07-28, in which each request brings all of its context along. */
export function modernCodec(services: Services): Codec {
  const { methods, limits, info } = services;
  const respond = modernResponder(info);
  const rounds = new WeakMap<WireRequest, InputRound>();

  const roundOf = (request: WireRequest): InputRound => {
    const finish = (required: InputRequired) =>
      request.interrupt(
        'The handler will run again with the answer',
        respond(request.id, { resultType: 'input_required', ...required }),
      );
    const round = rounds.get(request) ?? new InputRound(request, services, finish);
    rounds.set(request, round);
    return round;
  };

  const resume = async (request: WireRequest) => {
    const { requestState } = request.incoming.params;
    if (requestState !== undefined) await roundOf(request).restore(requestState as string);
    throwIfAborted(request);
  };

  return {
    decode({ method: name, params }) {
      const client = readMeta((params._meta ?? {}) as JsonObject, limits);
      const method = methods.find(name, 'modern');
      if (!method) throw methodNotFound(name, MODERN_REVISION);
      refuseParams(paramsProblem(name, params, limits));
      const subject = method.subject?.(params);
      const isRetry =
        subject && (params.inputResponses !== undefined || params.requestState !== undefined);
      if (isRetry) refuseParams(retryProblem(params, limits));
      return {
        method,
        revision: MODERN_REVISION,
        client,
        subject,
        resume: isRetry ? resume : undefined,
      };
    },

    encode({ result, cache = {} }, { id, decoded }) {
      // The answers that a retry brings are no part of a cache's key.
      const hints = decoded.resume ? {} : cache;
      return respond(id, result as JsonObject, decoded.method.cacheable ? hints : undefined);
    },

    encodeError: (error, id) =>
      errorResponse(
        id,
        error,
        error.code === ErrorCode.ResourceNotFound ? ErrorCode.InvalidParams : error.code,
      ),

    logLevel: ({ incoming }) => Object(incoming.params._meta)[MetaKey.LogLevel],

    carrier: (request) => request.decoded.subject && roundOf(request),

    async ask(key, question, request) {
      if (request.decoded.subject) return roundOf(request).ask(key, question);
      throw new HandlerError(
        `On revision ${MODERN_REVISION}, ${request.incoming.method} cannot ask the client`,
      );
    },
  };
}

/** Checks what `_meta` must say in this era, and gives the client that it describes. */
function readMeta(meta: JsonObject, limits: Limits): Client {
  checkRevision(meta[MetaKey.ProtocolVersion]);
  const problem = clientProblem(meta, limits);
  if (problem) throw new RefusedError('bad-request', ErrorCode.InvalidParams, problem);
  const capabilities = meta[MetaKey.ClientCapabilities] as ClientCapabilities;
  const info = meta[MetaKey.ClientInfo] as Implementation | undefined;
  return { name: info?.name, version: info?.version, capabilities };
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

/**
 * Gives the function that writes the answer to a modern request: its result, plus whichever of the
 * revision's common fields it lacks. Those are written as text: one `JSON.stringify` of the whole
 * makes a read slower by about a tenth.
 */
function modernResponder(
  info: Implementation,
): (id: RequestId, result: JsonObject, cache?: CacheHint) => string {
  const usualMeta = toWire({ [MetaKey.ServerInfo]: info });
  return (id, result, cache) => {
    let common = result.resultType === undefined ? '"resultType":"complete",' : '';
    if (cache && result.ttlMs === undefined) common += `"ttlMs":${cache.ttlMs ?? 0},`;
    if (cache && result.cacheScope === undefined)
      common += `"cacheScope":"${cache.scope ?? 'private'}",`;

    const hasMeta = result._meta !== undefined;
    const meta = hasMeta
      ? toWire({ ...(result._meta as JsonObject), [MetaKey.ServerInfo]: info })
      : usualMeta;
    const own = fieldsOf(hasMeta ? { ...result, _meta: undefined } : result);
    return resultResponse(id, `${common}"_meta":${meta}${own && ','}${own}`);
  };
}
