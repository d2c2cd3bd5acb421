import { LEGACY_REVISIONS, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Caller, Endpoint } from '@mcp-resources/server/transport';
import type { Exchange } from './exchange.ts';
import {
  checkInitializeHeaders,
  checkParamHeader,
  checkStandardHeaders,
} from './mirrored-headers.ts';
import { type Outline, outline } from './outline.ts';
import {
  headerMismatch,
  MISSING_SESSION,
  MODERN_IN_BATCH,
  MODERN_RESPONSE,
  unsupportedVersion,
  WRONG_METHOD,
} from './problems.ts';

const LEGACY: readonly string[] = LEGACY_REVISIONS;
/** The methods whose answer is nothing but a stream, which their clients open again when it ends. */
const STREAMS: readonly unknown[] = ['subscriptions/listen', 'events/stream'];
const DATE = /^\d{4}-\d\d-\d\d$/;

/** Hands a posted message to the server, in the era that it belongs to. */
export function serveMessage(
  endpoint: Endpoint,
  exchange: Exchange,
  caller: Caller,
  message: unknown,
): void {
  const body = outline(message);
  exchange.outline = body;

  if (body.method === 'initialize' && body.version === undefined) {
    openSession(endpoint, exchange, caller, message);
  } else if (
    body.version !== undefined ||
    exchange.header('mcp-protocol-version') === MODERN_REVISION
  ) {
    serveModern(endpoint, exchange, caller, message, body);
  } else if (Array.isArray(message) && message.some(namesRevision)) {
    // The session would serve it as modern, and no header can mirror a part of a batch.
    exchange.refuse(MODERN_IN_BATCH);
  } else {
    const id = requireSession(exchange);
    if (id) exchange.attach(endpoint.sessions.exchange(id, message, exchange, caller));
  }
}

/** Serves GET and DELETE, which only legacy sessions have. */
export function serveSession({ sessions }: Endpoint, exchange: Exchange, caller: Caller): void {
  if (exchange.header('mcp-protocol-version') === MODERN_REVISION) {
    exchange.refuse(WRONG_METHOD, { allow: 'POST' });
    return;
  }
  const id = requireSession(exchange);
  if (!id) return;
  exchange.attach(
    exchange.io.method === 'GET'
      ? sessions.stream(id, exchange, caller)
      : sessions.end(id, exchange, caller),
  );
}

function openSession(
  { sessions }: Endpoint,
  exchange: Exchange,
  caller: Caller,
  message: unknown,
): void {
  const version = exchange.header('mcp-protocol-version');
  const mismatch = checkInitializeHeaders(exchange.io);
  const announce = (id: string) => {
    exchange.newSessionId = id;
  };
  // Any date will do, since the revision is yet to be agreed on.
  if (version !== undefined && !DATE.test(version)) exchange.refuse(unsupportedVersion(version));
  else if (mismatch) exchange.refuse(headerMismatch(mismatch));
  else exchange.attach(sessions.open(message, exchange, caller, announce));
}

function serveModern(
  endpoint: Endpoint,
  exchange: Exchange,
  caller: Caller,
  message: unknown,
  body: Outline,
): void {
  const { io } = exchange;
  const mismatch = checkStandardHeaders(io, body);
  if (mismatch || body.isResponse) {
    exchange.refuse(mismatch ? headerMismatch(mismatch) : MODERN_RESPONSE);
    return;
  }
  exchange.kind = STREAMS.includes(body.method) ? 'listen' : 'modern';
  exchange.attach(
    endpoint.exchange(message, exchange, {
      ...caller,
      checkMirroredParam: (name, value) => checkParamHeader(io, name, value),
    }),
  );
}

function namesRevision(message: unknown): boolean {
  return outline(message).version !== undefined;
}

/** The session that a legacy request names. Without one, the request is refused. */
function requireSession(exchange: Exchange): string | undefined {
  // The session knows its revision, so the header may be absent, as it is before 2025-06-18.
  const version = exchange.header('mcp-protocol-version');
  const id = exchange.header('mcp-session-id');
  if (version !== undefined && !LEGACY.includes(version)) {
    exchange.refuse(unsupportedVersion(version));
    return undefined;
  }
  if (!id) exchange.refuse(MISSING_SESSION);
  return id;
}
