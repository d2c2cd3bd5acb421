import type { ClientCapabilities, Implementation } from '@mcp-resources/protocol';
import {
  ErrorCode,
  LEGACY_REVISIONS,
  type LegacyRevision,
} from '@mcp-resources/protocol/constants';
import {
  downgradeQuestion,
  errorResponse,
  legacyResponse,
  paramsProblem,
} from '@mcp-resources/protocol/wire';
import { methodNotFound, RefusedError, ResourceError, refuseParams } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Client } from '../dispatch/context.ts';
import type { Origin, Question } from '../dispatch/request.ts';
import type { Services } from '../dispatch/services.ts';
import type { SubscriberOrigin } from '../live/callers.ts';
import { requestFromClient } from './asking/client-request.ts';
import { checkAnswer, checkQuestion } from './asking/question.ts';
import type { Asking, ClientState, Codec, SessionState } from './codec.ts';

/** The revisions that keep their context in a session. */
export function legacyCodec(services: Services): Codec {
  const { methods, limits } = services;
  return {
    decode({ method: name, params, conversation }) {
      const state = name === 'initialize' ? undefined : conversation.session?.state;
      const revision = state?.revision ?? agreedRevision(params);
      const method = methods.find(name, 'legacy');
      if (!method) throw methodNotFound(name, revision);
      refuseParams(paramsProblem(name, params, limits));
      return { method, revision, client: state?.client ?? clientOf(params) };
    },

    encode: ({ result }, { id, revision, incoming }) =>
      legacyResponse(id, incoming.method, result, revision as LegacyRevision),

    encodeError: (error, id) => errorResponse(id, error),

    logLevel: ({ incoming }) => incoming.conversation.session?.state.logLevel,

    ask: (key, question, request) => askLegacy(key, question, request, services),
  };
}

async function askLegacy(
  key: string,
  { signal, ...question }: Question,
  request: Asking,
  { limits, timeouts }: Services,
): Promise<unknown> {
  const refuse = (message: string, data?: unknown) =>
    new ResourceError(message, { code: ErrorCode.InvalidRequest, data });
  await checkQuestion(key, question, request.client.capabilities).catch((error) => {
    // The code for a missing capability came with the modern revision.
    throw error instanceof RefusedError ? refuse(error.message, error.data) : error;
  });
  const sent = downgradeQuestion(question, request.revision as LegacyRevision, refuse);
  const answer = await requestFromClient(key, sent, request, timeouts.answerMs, signal);
  await checkAnswer(key, question, answer, limits);
  return answer;
}

function agreedRevision({ protocolVersion }: JsonObject): LegacyRevision {
  return LEGACY_REVISIONS.find((known) => known === protocolVersion) ?? LEGACY_REVISIONS[0];
}

/** The client that the parameters of `initialize` describe. */
function clientOf(params: JsonObject): Client {
  const info = params.clientInfo as Implementation | undefined;
  const capabilities = (params.capabilities ?? {}) as ClientCapabilities;
  return { name: info?.name, version: info?.version, capabilities };
}

/** The origin of a legacy session's subscriber, through which its client is asked outside any request. */
export function sessionOrigin(
  place: Origin['place'],
  { revision, client }: SessionState,
  conversation: ClientState,
  services: Services,
): SubscriberOrigin {
  return {
    revision,
    client,
    place,
    isStateless: false,
    get session() {
      return conversation.session?.state;
    },
    ask(key, question, output, signal) {
      const incoming = { conversation };
      const asking = { revision, client, output, signal, incoming, defer() {}, onEnding() {} };
      return askLegacy(key, question, asking, services);
    },
  };
}
