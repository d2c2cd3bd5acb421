import { ErrorCode } from '@mcp-resources/protocol/constants';
import { InsufficientScopeError, ResourceError } from './errors.ts';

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
