import { LEGACY_REVISIONS, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Caller, Endpoint } from '@mcp-resources/server/transport';
import type { Exchange } from './exchange.ts';
import { checkParamHeader, checkStandardHeaders } from './mirrored-headers.ts';
import { type Outline, outline } from './outline.ts';
import { headerMismatch, MISSING_SESSION, unsupportedVersion, WRONG_METHOD } from './problems.ts';

const LEGACY: readonly string[] = LEGACY_REVISIONS;

/** Hands a posted message to the server, in the era that it belongs to. */
export function serveMessage(
  endpoint: Endpoint,
  exchange: Exchange,
  caller: Caller,
  message: unknown,
): void {
  const body = outline(message);
  const { sessions } = endpoint;
  exchange.id = body.id;

  if (body.method === 'initialize' && body.version === undefined) {
    const announce = (id: string) => {
      exchange.newSessionId = id;
    };
    exchange.attach(sessions.open(message, exchange, caller, announce));
  } else if (
    body.version !== undefined ||
    exchange.wire.header('mcp-protocol-version') === MODERN_REVISION
  ) {
    serveModern(endpoint, exchange, caller, message, body);
  } else {
    const id = requireSession(exchange);
    if (id) exchange.attach(sessions.exchange(id, message, exchange, caller));
  }
}

/** Serves GET and DELETE, which only legacy sessions have. */
export function serveSession({ sessions }: Endpoint, exchange: Exchange, caller: Caller): void {
  if (exchange.wire.header('mcp-protocol-version') === MODERN_REVISION) {
    exchange.refuse(WRONG_METHOD, { allow: 'POST' });
    return;
  }
  const id = requireSession(exchange);
  if (!id) return;
  exchange.attach(
    exchange.wire.method === 'GET'
      ? sessions.stream(id, exchange, caller)
      : sessions.end(id, exchange, caller),
  );
}

function serveModern(
  endpoint: Endpoint,
  exchange: Exchange,
  { auth }: Caller,
  message: unknown,
  body: Outline,
): void {
  const { wire } = exchange;
  const mismatch = checkStandardHeaders(wire, body);
  if (mismatch) {
    exchange.refuse(headerMismatch(mismatch));
    return;
  }
  exchange.kind = body.method === 'subscriptions/listen' ? 'listen' : 'modern';
  exchange.attach(
    endpoint.exchange(message, exchange, {
      auth,
      checkMirroredParam: (name, value) => checkParamHeader(wire, name, value),
    }),
  );
}

/** The session that a legacy request names. Without one, the request is refused. */
function requireSession(exchange: Exchange): string | undefined {
  // The session knows its revision, so the header may be absent, as it is before 2025-06-18.
  const version = exchange.wire.header('mcp-protocol-version');
  const id = exchange.wire.header('mcp-session-id');
  if (version !== undefined && !LEGACY.includes(version)) {
    exchange.refuse(unsupportedVersion(version));
    return undefined;
  }
  if (!id) exchange.refuse(MISSING_SESSION);
  return id;
}
