import { ErrorCode, ResourceError } from '@mcp-resources/server';

/** A mistake of the client's. The message should say what to write instead. */
export function invalid(message: string): ResourceError {
  return new ResourceError(message, { code: ErrorCode.InvalidParams });
}

/** The error for a table or row that is missing or hidden. */
export function notFound(message: string): ResourceError {
  return new ResourceError(message, { code: ErrorCode.ResourceNotFound });
}

/** The database serves this caller nothing at all. */
export class RefusedCallerError extends ResourceError {
  constructor(reason: string) {
    super(`The database refuses this caller: ${reason}.`, { code: ErrorCode.InvalidRequest });
  }
}

/** Whether an error says only that the caller may not see something, or that it is not there. */
export function isAbsence(error: unknown): boolean {
  if (error instanceof RefusedCallerError) return true;
  return error instanceof ResourceError && error.code === ErrorCode.ResourceNotFound;
}

/** For lists, searches and suggestions, in which what the caller may not see is just absent. */
export async function orEmpty<Item>(items: Promise<readonly Item[]>): Promise<readonly Item[]> {
  try {
    return await items;
  } catch (error) {
    if (isAbsence(error)) return [];
    throw error;
  }
}

/** The refusal of a subscription that would never be told, under `subscriptions: 'live'`. */
export function notLive(cause: string): ResourceError {
  return new ResourceError(`No change to this would ever be told. ${cause}`, {
    code: ErrorCode.InvalidRequest,
    // With this, events take the subscription, and read again at their interval.
    data: { reason: 'unwatched' },
  });
}
