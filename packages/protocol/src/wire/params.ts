import { ErrorCode, LOGGING_LEVELS, MetaKey, MODERN_REVISION, REVISIONS } from '../constants.ts';
import type { JSONRPCErrorObject } from '../index.ts';
import {
  arrayOf,
  type Bounds,
  boolean,
  type Check,
  documentProblem,
  fields,
  object,
  oneOf,
  optional,
  recordOf,
  string,
  uri,
} from './checks.ts';
import { isId } from './envelope.ts';
import { isObject, type JsonObject } from './json.ts';

// Every read passes these two, and `fields` is slow to look names up.
const addressed: Check = (value, place, bounds) =>
  object(value, place, bounds) ?? uri((value as JsonObject).uri, 'uri', bounds);

const implementation: Check = (value, place, bounds) =>
  object(value, place, bounds) ??
  string((value as JsonObject).name, 'name', bounds) ??
  string((value as JsonObject).version, 'version', bounds);

const level = oneOf(...LOGGING_LEVELS);
/** Some clients ask for the first page with `null` or an empty string. */
const paged = fields({ cursor: optional(string) });
const texts = optional(recordOf(string));
const wanted = optional(boolean);

const referenceType = fields({ type: oneOf('ref/resource', 'ref/prompt') });
const named = fields({ name: string });
const reference: Check = (value, place, bounds) =>
  referenceType(value, place, bounds) ??
  ((value as JsonObject).type === 'ref/prompt' ? named : addressed)(value, place, bounds);

const BY_METHOD = new Map<string, Check>(
  Object.entries({
    initialize: fields({
      protocolVersion: string,
      capabilities: documentProblem,
      clientInfo: implementation,
    }),
    'logging/setLevel': fields({ level }),
    'resources/list': paged,
    'resources/templates/list': paged,
    'resources/read': addressed,
    'resources/subscribe': addressed,
    'resources/unsubscribe': addressed,
    'subscriptions/listen': fields({
      notifications: fields({
        resourcesListChanged: wanted,
        toolsListChanged: wanted,
        promptsListChanged: wanted,
        resourceSubscriptions: optional(arrayOf(uri)),
      }),
    }),
    'tools/list': paged,
    'tools/call': fields({ name: string, arguments: optional(documentProblem) }),
    'prompts/list': paged,
    'prompts/get': fields({ name: string, arguments: texts }),
    'completion/complete': fields({
      ref: reference,
      argument: fields({ name: string, value: string }),
      context: optional(fields({ arguments: texts })),
    }),
  }),
);

/** What is wrong with the parameters of a client's request, if anything. Their nulls are dropped. */
export function paramsProblem(method: string, params: object, bounds: Bounds): string | undefined {
  return BY_METHOD.get(method)?.(params, 'params', bounds);
}

/** The same, for what any request may have, in any revision. */
export function commonProblem(params: JsonObject): string | undefined {
  if (params._meta === null) delete params._meta;
  if (params.inputResponses === null) delete params.inputResponses;
  if (params.requestState === null) delete params.requestState;
  const { _meta: meta } = params;
  if (meta === undefined) return undefined;
  if (isObject(meta)) {
    if (meta.progressToken === null) delete meta.progressToken;
    if (meta[MetaKey.ClientInfo] === null) delete meta[MetaKey.ClientInfo];
    if (meta[MetaKey.LogLevel] === null) delete meta[MetaKey.LogLevel];
    if (meta.progressToken === undefined || isId(meta.progressToken)) return undefined;
  }
  return 'Invalid params: _meta must be an object, and its progressToken a string or an integer';
}

const clientInfo = optional(implementation);
const logLevel = optional(level);

/** The error for a `_meta` that lacks what revision 2026-07-28 demands, if it does. */
export function metaFault(meta: JsonObject, bounds: Bounds): JSONRPCErrorObject | undefined {
  const requested = meta[MetaKey.ProtocolVersion];
  if (typeof requested === 'string' && requested !== MODERN_REVISION) {
    return {
      code: ErrorCode.UnsupportedProtocolVersion,
      message: `Unsupported protocol version. Name ${MODERN_REVISION} in _meta, or an earlier revision in initialize.`,
      data: { supported: REVISIONS, requested },
    };
  }
  const message =
    requested === MODERN_REVISION
      ? (object(meta[MetaKey.ClientCapabilities], MetaKey.ClientCapabilities, bounds) ??
        clientInfo(meta[MetaKey.ClientInfo], MetaKey.ClientInfo, bounds) ??
        logLevel(meta[MetaKey.LogLevel], MetaKey.LogLevel, bounds))
      : `Invalid params: _meta must name the revision in "${MetaKey.ProtocolVersion}". A client of an earlier revision starts with initialize.`;
  return message ? { code: ErrorCode.InvalidParams, message } : undefined;
}

const retry = fields({ inputResponses: optional(object), requestState: optional(string) });

/** What is wrong with the answers that a request comes again with, if anything. */
export function retryProblem(params: JsonObject, bounds: Bounds): string | undefined {
  return retry(params, 'params', bounds);
}
