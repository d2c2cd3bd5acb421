import { ErrorCode, type ExtensionCaller, ResourceError } from '@mcp-resources/server';
import { eventAfter, resume } from './cursor.ts';
import { hasCode } from './errors.ts';
import type { Shared } from './follower.ts';
import { look } from './look.ts';
import { type Resuming, uriOf } from './protocol.ts';

/** `events/poll`: one look, and so at most one event. */
export async function poll(
  params: Resuming,
  caller: ExtensionCaller,
  shared: Shared,
): Promise<object> {
  const uri = uriOf(params);
  const { state } = await firstLook(shared.looks.run(look, caller, uri), params);
  const { cursor, truncated } = resume(params.cursor, state);
  const result = { events: [], cursor, truncated, hasMore: false, nextPollMs: shared.intervalMs };
  const found = eventAfter(cursor, state, uri);
  if (!found) return result;
  const { cursor: next, ...event } = found;
  return { ...result, events: [event], cursor: next };
}

/**
 * Clients give up at InvalidParams. That is right for a new subscription with a wrong filter, but one
 * that has a cursor was read before, and should outlast a failure.
 */
export function firstLook<Result>(looking: Promise<Result>, params: Resuming): Promise<Result> {
  return looking.catch((error) => {
    if (!params.cursor || !hasCode(error, ErrorCode.InvalidParams)) throw error;
    throw new ResourceError(error.message, { data: error.data });
  });
}
