import { ErrorCode, REVISIONS } from '@mcp-resources/protocol/constants';
import { ResourceError, type ServerEvent } from '@mcp-resources/server';
import type { Caller } from '@mcp-resources/server/transport';
import { NAMED_BY, type Outline } from './outline.ts';

/** A reason to refuse a request: a JSON-RPC error, and the status that it travels with. */
export interface Problem {
  readonly status: number;
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

function invalid(status: number, message: string): Problem {
  return { status, code: ErrorCode.InvalidRequest, message };
}

export const MISSING_SESSION = invalid(
  400,
  'The Mcp-Session-Id header is missing. POST `initialize` to get one, or use revision 2026-07-28.',
);
export const MODERN_IN_BATCH = invalid(
  400,
  'A message that names its revision in _meta cannot be part of a batch. POST it alone.',
);
export const MODERN_RESPONSE = invalid(
  400,
  'Revision 2026-07-28 takes requests and notifications, but no responses',
);
export const WRONG_METHOD = invalid(405, 'Send messages with POST');
export const TOO_SLOW = invalid(408, 'The body did not arrive within bodyTimeoutMs');
export const WRONG_TYPE = invalid(415, 'The Content-Type must be application/json');

export const NOT_JSON: Problem = {
  status: 400,
  code: ErrorCode.ParseError,
  message: 'The body is not JSON in UTF-8',
};

export const INTERNAL: Problem = {
  status: 500,
  code: ErrorCode.InternalError,
  message: 'Internal error',
};

export const SHUTTING_DOWN: Problem = {
  status: 503,
  code: ErrorCode.Unavailable,
  message: 'The server is shutting down',
};

export function tooLarge(limit: number): Problem {
  return invalid(413, `The message is larger than ${limit} bytes (limits.messageSize)`);
}

export function headerMismatch(message: string): Problem {
  return { status: 400, code: ErrorCode.HeaderMismatch, message };
}

export function unsupportedVersion(requested: string): Problem {
  return {
    status: 400,
    code: ErrorCode.UnsupportedProtocolVersion,
    message: `Unsupported protocol version. Use one of ${REVISIONS.join(', ')}.`,
    data: { supported: REVISIONS, requested },
  };
}

/** The error as a JSON-RPC message. MCP leaves out an id that is not known, where JSON-RPC has `null`. */
export function toJson({ code, message, data }: Problem, id?: string | number): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } });
}

const OUTCOMES: Record<number, 'refused' | 'timeout' | 'error'> = {
  408: 'timeout',
  413: 'refused',
  500: 'error',
  503: 'refused',
};

/** What observers hear of a refusal. The method is empty if the body was never read. */
export function eventOf(problem: Problem, message?: Outline, caller?: Caller): ServerEvent {
  const { id, method = '', name } = message ?? {};
  const isUri = NAMED_BY.get(method) === 'uri';
  return {
    type: 'request',
    method,
    outcome: OUTCOMES[problem.status] ?? 'invalid',
    durationMs: 0,
    auth: caller?.auth,
    uri: isUri ? name : undefined,
    template: undefined,
    name: isUri ? undefined : name,
    error: new ResourceError(problem.message, { code: problem.code }),
    details: undefined,
    trace: {},
    id,
    // What the client claims has not been checked, and must not become a metric's label.
    revision: undefined,
  };
}
