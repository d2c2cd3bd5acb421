import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { Refusal } from './transport/seam.ts';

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

/** A fault of the request as a whole, which a transport may also signal in its own way. */
export class RefusedError extends ResourceError {
  readonly refusal: Refusal;

  constructor(refusal: Refusal, code: number, message: string, data?: unknown) {
    super(message, { code, data });
    this.refusal = refusal;
  }
}

export function refusalOf(error: ResourceError): Refusal | undefined {
  return error instanceof RefusedError ? error.refusal : undefined;
}

/** A handler broke its contract. The message holds no user data, so it is both sent and reported. */
export class HandlerError extends ResourceError {}

// The specification wants codes of our own outside the range that JSON-RPC reserves.
const LIMIT_REACHED = -31001;
const UNAVAILABLE = -31002;

export function notFound(uri: string, hint?: string): ResourceError {
  return new ResourceError(`Resource not found: ${uri}${hint ? `. ${hint}` : ''}`, {
    code: ErrorCode.ResourceNotFound,
    data: { uri },
  });
}

export function invalidParams(message: string, data?: unknown): ResourceError {
  return new ResourceError(message, { code: ErrorCode.InvalidParams, data });
}

export function invalidRequest(message: string): RefusedError {
  return new RefusedError('bad-request', ErrorCode.InvalidRequest, message);
}

export function limitReached(message: string): RefusedError {
  return new RefusedError('busy', LIMIT_REACHED, message);
}

export function unavailable(message: string): RefusedError {
  return new RefusedError('unavailable', UNAVAILABLE, message);
}

export function tokenExpired(): RefusedError {
  return new RefusedError('expired', UNAVAILABLE, 'The access token has expired');
}

export function shuttingDown(): RefusedError {
  return unavailable('The server is shutting down');
}

/** The one place where a throw becomes something that a client may see. */
export function mask(error: unknown, report: Report): ResourceError {
  if (error instanceof HandlerError || !(error instanceof ResourceError)) report(error);
  return error instanceof ResourceError ? error : new ResourceError('Internal error');
}
