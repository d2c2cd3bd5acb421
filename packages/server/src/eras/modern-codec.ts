import type { ClientCapabilities, Implementation } from '@mcp-resources/protocol';
import { ErrorCode, MetaKey, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import {
  errorResponse,
  metaFault,
  modernResponder,
  paramsProblem,
  retryProblem,
} from '@mcp-resources/protocol/wire';
import { HandlerError, methodNotFound, RefusedError, refuseParams } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Limits } from '../base/options.ts';
import type { Client } from '../dispatch/context.ts';
import { throwIfAborted } from '../dispatch/request.ts';
import type { Services } from '../dispatch/services.ts';
import { type InputRequired, InputRound } from './asking/input-round.ts';
import type { Codec, WireRequest } from './codec.ts';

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
  const fault = metaFault(meta, limits);
  if (fault) throw new RefusedError('bad-request', fault.code, fault.message, fault.data);
  const capabilities = meta[MetaKey.ClientCapabilities] as ClientCapabilities;
  const info = meta[MetaKey.ClientInfo] as Implementation | undefined;
  return { name: info?.name, version: info?.version, capabilities };
}
