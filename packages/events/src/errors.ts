import { ErrorCode, RateLimitError, ResourceError } from '@mcp-resources/server';

/** The codes that the extension adds to the protocol's. */
const CODES = {
  NotFound: -32023,
  Forbidden: -32024,
  ResourceExhausted: -32025,
  Unsupported: -32026,
  CallbackEndpointError: -32027,
} as const;

export function eventsError(
  kind: keyof typeof CODES,
  message: string,
  data: Record<string, unknown>,
): ResourceError {
  return new ResourceError(message, { code: CODES[kind], data });
}

export function invalidParams(problem: string): ResourceError {
  return new ResourceError(`Invalid params: ${problem}`, { code: ErrorCode.InvalidParams });
}

/** One answer for what is denied and what nothing serves, so that the two cannot be told apart. */
export class NotFollowableError extends ResourceError {
  constructor(uri: string) {
    const data = { reason: 'No such resource, or no access to it' };
    super(`Cannot subscribe to ${uri}. ${data.reason}.`, { code: CODES.Forbidden, data });
  }
}

/** The termination for a caller whose token was revoked. One that has only expired comes back with another. */
export function revocationOf({ reason }: AbortSignal): ResourceError | undefined {
  if (reason?.cause?.data?.reason !== 'token-revoked') return undefined;
  return eventsError('Forbidden', reason.message, { reason: 'Access revoked' });
}

export function hasCode(error: unknown, code: number): error is ResourceError {
  return error instanceof ResourceError && error.code === code;
}

/** One of the server's limits on subscriptions, in the extension's terms. */
export function asExhausted(error: unknown): unknown {
  if (!hasCode(error, ErrorCode.LimitReached) || error instanceof RateLimitError) return error;
  return eventsError('ResourceExhausted', error.message, { limit: 'subscriptions' });
}

/** An error as a notification or a webhook carries it. Only a `ResourceError` is meant for clients. */
export function toWire(error: unknown): object {
  const shown = error instanceof ResourceError ? error : new ResourceError('Internal error');
  const { code, message, data } = shown;
  const isObject = typeof data === 'object' && data !== null && !Array.isArray(data);
  return { code, message, data: isObject ? data : undefined };
}
