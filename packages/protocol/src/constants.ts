/** The newest revision of the protocol. It is stateless: each request carries its own context. */
export const MODERN_REVISION = '2026-07-28';

/** The revisions that open with an `initialize` handshake, newest first. */
export const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const;

/** Every revision of the protocol, newest first. */
export const REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS] as const;

/** A revision that opens with an `initialize` handshake. */
export type LegacyRevision = (typeof LEGACY_REVISIONS)[number];

/** A revision of the protocol. Revisions are dates, so they compare as strings. */
export type Revision = (typeof REVISIONS)[number];

/** The value of `jsonrpc` in every message. */
export const JSONRPC_VERSION = '2.0';

/** The error codes that JSON-RPC and MCP define, and two of this server's own. */
export const ErrorCode = {
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
  HeaderMismatch: -32020,
  MissingRequiredClientCapability: -32021,
  UnsupportedProtocolVersion: -32022,
  /** Legacy revisions only; 2026-07-28 uses `InvalidParams`. */
  ResourceNotFound: -32002,
  /** Revision 2025-11-25 only. */
  UrlElicitationRequired: -32042,
  /** Our own: a limit is reached, so try again later. */
  LimitReached: -31001,
  /** Our own: the server is shutting down, the token has expired, or the session store is away. */
  Unavailable: -31002,
  /** Our own: the request passed its deadline. */
  Timeout: -31003,
} as const;

/** The keys of `_meta` that the protocol reserves. */
export const MetaKey = {
  ProgressToken: 'progressToken',
  ProtocolVersion: 'io.modelcontextprotocol/protocolVersion',
  ClientInfo: 'io.modelcontextprotocol/clientInfo',
  ClientCapabilities: 'io.modelcontextprotocol/clientCapabilities',
  LogLevel: 'io.modelcontextprotocol/logLevel',
  ServerInfo: 'io.modelcontextprotocol/serverInfo',
  SubscriptionId: 'io.modelcontextprotocol/subscriptionId',
  TraceParent: 'traceparent',
  TraceState: 'tracestate',
  Baggage: 'baggage',
  /** Revision 2025-11-25 only. */
  RelatedTask: 'io.modelcontextprotocol/related-task',
} as const;

/** The severities of a log message, least severe first. */
export const LOGGING_LEVELS = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
] as const;
