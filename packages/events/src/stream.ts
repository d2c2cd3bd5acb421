import type { ExtensionContext } from '@mcp-resources/server';
import { eventAfter, resume } from './cursor.ts';
import { asExhausted, revocationOf, toWire } from './errors.ts';
import { Follower, type Shared } from './follower.ts';
import { firstLook } from './poll.ts';
import { type Resuming, uriOf } from './protocol.ts';

const SHORTEST_HEARTBEAT_MS = 1000;
/** Also the default. Proxies tend to close a connection that is idle for a minute. */
const LONGEST_HEARTBEAT_MS = 30_000;

export interface StreamParams extends Resuming {
  readonly heartbeatMs?: number | null;
}

/** `events/stream`: confirms the subscription, and sends its events until one side ends it. */
export async function stream(
  params: StreamParams,
  { id, caller, notify }: ExtensionContext,
  shared: Shared,
): Promise<object> {
  const uri = uriOf(params);
  const { signal } = caller;
  let follower: Follower;
  let state: string;
  try {
    follower = await Follower.start(caller, uri, shared);
    state = await firstLook(follower.look(), params);
  } catch (error) {
    if (!signal.aborted) throw asExhausted(error);
    const why = revocationOf(signal) ?? signal.reason.cause;
    if (why) throw why;
    return { _meta: metaOf(id) };
  }

  const _meta = metaOf(id);
  const wanted = params.heartbeatMs ?? LONGEST_HEARTBEAT_MS;
  const heartbeatMs = Math.min(Math.max(wanted, SHORTEST_HEARTBEAT_MS), LONGEST_HEARTBEAT_MS);
  const start = resume(params.cursor, state);
  let { cursor } = start;
  let heartbeat: NodeJS.Timeout | undefined;

  const send = async (kind: string, fields: object) => {
    clearTimeout(heartbeat);
    await notify(`notifications/events/${kind}`, { ...fields, _meta });
    clearTimeout(heartbeat);
    if (signal.aborted) return;
    heartbeat = setTimeout(() => send('heartbeat', { cursor }), heartbeatMs).unref();
  };
  const saw = async (state: string) => {
    const event = eventAfter(cursor, state, uri);
    if (!event) return;
    cursor = event.cursor;
    await send('event', event);
  };
  const failed = (error: unknown) => send('error', { error: toWire(error) });

  await send('active', { ...start, heartbeatMs });
  await saw(state);
  const termination = await follower.run({ saw, failed });
  clearTimeout(heartbeat);
  if (termination)
    void notify('notifications/events/terminated', { error: toWire(termination), _meta });
  return { _meta };
}

function metaOf(id: string | number): object {
  return { 'io.modelcontextprotocol/subscriptionId': id };
}
