import { ErrorCode, ResourceError } from '@mcp-resources/server';

/** A mistake of the client's. The message should say what to write instead. */
export function invalid(message: string): ResourceError {
  return new ResourceError(message, { code: ErrorCode.InvalidParams });
}

export function notFound(message: string): ResourceError {
  return new ResourceError(message, { code: ErrorCode.ResourceNotFound });
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ResourceError && error.code === ErrorCode.ResourceNotFound;
}

/** `as` gave no whole identity for the caller. */
export class NoIdentityError extends ResourceError {
  constructor(reason: string) {
    super(`The database refuses this caller: ${reason}.`, { code: ErrorCode.InvalidRequest });
  }
}

/** The database cannot be reached. Only the operator is told why. */
export class AwayError extends ResourceError {
  readonly reason: string;

  constructor(cause: unknown) {
    super('The database is not available. Try again shortly.', { code: ErrorCode.Unavailable });
    // The driver's error is not kept, since it may hold the whole client and its password.
    const { message, code } = cause as { message?: string; code?: string };
    this.reason = message || code || String(cause);
  }

  forOperator(): Error {
    return new Error(`Cannot reach the database: ${this.reason}`);
  }
}

/** For lists, searches and suggestions, in which what the caller may not see is just absent. */
export async function orEmpty<Item>(items: Promise<Item[]>): Promise<Item[]> {
  try {
    return await items;
  } catch (error) {
    if (error instanceof NoIdentityError || isNotFound(error)) return [];
    throw error;
  }
}
