import { ErrorCode, MODERN_REVISION, type Revision } from '@mcp-resources/protocol/constants';

/** Hands an error to the server's `onError`. It never throws. */
export type Report = (error: unknown) => void;

/** An error whose message is meant for the client. Any other error that a handler throws is masked. */
export class ResourceError extends Error {
  override readonly name: string = 'ResourceError';
  /** The JSON-RPC error code. */
  readonly code: number;
  /** Details that go to the client with the message. */
  readonly data: unknown;

  /** The code is -32603 unless `options` gives another. A `cause` stays on the server. */
  constructor(message: string, options: { code?: number; data?: unknown; cause?: unknown } = {}) {
    super(message, options);
    this.code = Number.isInteger(options.code) ? (options.code as number) : ErrorCode.InternalError;
    this.data = options.data;
  }
}

/**
 * The kind of an error that concerns a request as a whole, for transports that have statuses.
 * Over HTTP these are 400, 401, 404, 404, 429 and 503.
 */
export type Refusal =
  'bad-request' | 'expired' | 'unknown-method' | 'unknown-session' | 'busy' | 'unavailable';

/** What a transport may add to the status of a refusal. */
export interface RefusalDetail {
  /** With `busy`: when to try again. */
  readonly retryAfterMs?: number;
  /** With `bad-request`: the scopes that the token must grant. Over HTTP the status is then 403. */
  readonly scopes?: readonly string[];
}

/** Throw this from middleware or a handler for a caller who asks too often. Over HTTP it is 429. */
export class RateLimitError extends ResourceError {
  override readonly name: string = 'RateLimitError';
  /** How long the caller should wait. */
  readonly retryAfterMs: number;

  constructor(options: { retryAfterMs?: number; message?: string } = {}) {
    const retryAfterMs = Math.max(Math.ceil(options.retryAfterMs ?? 1000), 0);
    if (!Number.isFinite(retryAfterMs)) throw new RangeError('retryAfterMs must be a number');
    super(options.message ?? `Too many requests. Try again in ${retryAfterMs} ms.`, {
      code: ErrorCode.LimitReached,
      data: { retryAfterMs },
    });
    this.retryAfterMs = retryAfterMs;
  }
}

const SCOPE = /^[!#-[\]-~]+$/;

/**
 * Throw this from `authenticate`, a handler or middleware for a genuine token that grants too
 * little. Over HTTP the client gets 403, with a challenge that names the scopes.
 */
export class InsufficientScopeError extends Error {
  override readonly name: string = 'InsufficientScopeError';
  /** All the scopes that a token needs. */
  readonly scopes: readonly string[];

  constructor(scopes: readonly string[]) {
    checkScopes(scopes);
    super(`The token must grant: ${scopes.join(' ')}`);
    this.scopes = scopes;
  }
}

export function checkScopes(scopes: readonly string[]): void {
  if (!Array.isArray(scopes) || !scopes.every((scope) => SCOPE.test(scope))) {
    throw new TypeError(
      `Scopes are an array of ASCII words without spaces or quotes, not ${JSON.stringify(scopes)}`,
    );
  }
}

/** A fault of the request as a whole, which a transport may also signal in its own way. */
export class RefusedError extends ResourceError {
  readonly refusal: Refusal;

  constructor(refusal: Refusal, code: number, message: string, data?: unknown) {
    super(message, { code, data });
    this.refusal = refusal;
  }
}

export function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof RefusedError) return error.refusal;
  if (error instanceof InsufficientScopeError) return 'bad-request';
  return error instanceof RateLimitError ? 'busy' : undefined;
}

export function detailOf(error: unknown): RefusalDetail | undefined {
  if (error instanceof InsufficientScopeError) return { scopes: error.scopes };
  return error instanceof RateLimitError ? { retryAfterMs: error.retryAfterMs } : undefined;
}

/** A handler broke its contract. The message holds no user data, so it is both sent and reported. */
export class HandlerError extends ResourceError {}

export function notFound(uri: string, hint?: string): ResourceError {
  return new ResourceError(`Resource not found: ${uri}${hint ? `. ${hint}` : ''}`, {
    code: ErrorCode.ResourceNotFound,
    data: { uri },
  });
}

export function invalidParams(message: string, data?: unknown): ResourceError {
  return new ResourceError(message, { code: ErrorCode.InvalidParams, data });
}

/** Throws -32602 for what a check of parameters has found, if anything. */
export function refuseParams(problem: string | undefined): void {
  if (problem) throw invalidParams(problem);
}

export function invalidRequest(message: string): RefusedError {
  return new RefusedError('bad-request', ErrorCode.InvalidRequest, message);
}

export function limitReached(message: string): RefusedError {
  return new RefusedError('busy', ErrorCode.LimitReached, message);
}

export function unavailable(message: string): RefusedError {
  return new RefusedError('unavailable', ErrorCode.Unavailable, message);
}

/** Ends what a caller has open. A handler finds it as `signal.reason.cause`. */
export function tokenEnded(reason: 'token-expired' | 'token-revoked'): RefusedError {
  const message = `The access token ${reason === 'token-expired' ? 'has expired' : 'is no longer accepted'}`;
  return new RefusedError('expired', ErrorCode.Unavailable, message, { reason });
}

/** Only the modern revision gives a missing method a status of its own. */
export function methodNotFound(name: string, revision: Revision): ResourceError {
  const message = `Method not found: ${name}`;
  return revision === MODERN_REVISION
    ? new RefusedError('unknown-method', ErrorCode.MethodNotFound, message)
    : new ResourceError(message, { code: ErrorCode.MethodNotFound });
}

export function shuttingDown(): RefusedError {
  return unavailable('The server is shutting down');
}

/** The one place where a throw becomes something that a client may see. */
export function mask(error: unknown, report: Report): ResourceError {
  if (error instanceof InsufficientScopeError) {
    const data = { scopes: error.scopes };
    return new ResourceError(error.message, { code: ErrorCode.InvalidRequest, data });
  }
  if (error instanceof HandlerError || !(error instanceof ResourceError)) report(error);
  return error instanceof ResourceError ? error : new ResourceError('Internal error');
}

/** How a request ended. */
export type Outcome =
  | 'ok'
  /** An access rule hid what was asked for, or the token grants too little. */
  | 'denied'
  | 'not-found'
  /** The request or its values were wrong. */
  | 'invalid'
  /** A limit was reached, or the server could not serve at the time. */
  | 'refused'
  | 'timeout'
  | 'cancelled'
  | 'error';

const BY_CODE = new Map<number, Outcome>([
  [ErrorCode.ResourceNotFound, 'not-found'],
  [ErrorCode.MethodNotFound, 'not-found'],
  [ErrorCode.ParseError, 'invalid'],
  [ErrorCode.InvalidRequest, 'invalid'],
  [ErrorCode.InvalidParams, 'invalid'],
  [ErrorCode.HeaderMismatch, 'invalid'],
  [ErrorCode.MissingRequiredClientCapability, 'invalid'],
  [ErrorCode.UnsupportedProtocolVersion, 'invalid'],
  [ErrorCode.LimitReached, 'refused'],
  [ErrorCode.Unavailable, 'refused'],
  [ErrorCode.Timeout, 'timeout'],
]);

/** Kept apart from the errors, in which a denial must look just like an absence. */
const outcomes = new WeakMap<object, Outcome>();

/** Gives an error an outcome that its code does not tell. Only observers learn of it. */
export function withOutcome<Fault extends Error>(outcome: Outcome, error: Fault): Fault {
  outcomes.set(error, outcome);
  return error;
}

export function outcomeOf(error: unknown): Outcome {
  if (error instanceof InsufficientScopeError) return 'denied';
  if (!(error instanceof ResourceError)) return 'error';
  return outcomes.get(error) ?? BY_CODE.get(error.code) ?? 'error';
}
