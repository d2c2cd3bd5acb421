import { notification } from '@mcp-resources/protocol/wire';
import { type Auth, timeLeft, type Visibility } from '../base/auth.ts';
import { onAbort, untilAborted } from '../base/awaitable.ts';
import { HandlerError, ResourceError, shuttingDown } from '../base/errors.ts';
import { memoryOf } from '../base/json.ts';
import { abortReason, type Ending } from '../dispatch/deadline.ts';
import { NestedRequest } from '../dispatch/nested-request.ts';
import type { McpRequest, Origin } from '../dispatch/request.ts';
import type { ExtensionCaller, KeptCaller } from '../features/extensions/definition.ts';
import type { Wire } from '../features/extensions/extensions.ts';
import { createView, type ViewParts } from '../features/view/view.ts';
import { callerKey } from '../live/caller-key.ts';
import type { Core, Haltable } from './core.ts';
import type { OpenRequest } from './open-request.ts';
import { watchToken } from './token-watch.ts';

/** The deadline of a read that no client can cancel, where the server sets none. */
const READ_MS = 60_000;
/** What a stream or a kept caller counts for in `limits.subscriptionBytes`, beside its request. */
const CALLER_BYTES = 6144;
const RESOURCE_EXHAUSTED = { code: -32025, data: { limit: 'subscriptions' } };
const OVER: Ending = { message: 'The request is over' };

const ignore = () => {};

/** What an extension's methods get from the wire: their caller, for longer than one answer takes. */
export function extensionWire(core: Core, parts: ViewParts): Wire<OpenRequest> {
  const takeMemory = ({ id, incoming, auth }: OpenRequest) =>
    core.subscriptions.takeMemory(CALLER_BYTES + memoryOf([id, incoming.params]), auth);

  return {
    callerOf(request, visibleTo) {
      const controller = new AbortController();
      const end = (why = OVER) => controller.abort(abortReason(why));
      request.defer(() => (request.isAborted ? controller.abort(request.signal.reason) : end()));
      if (request.isStream) {
        try {
          request.defer(takeMemory(request));
        } catch (error) {
          throw new ResourceError((error as Error).message, RESOURCE_EXHAUSTED);
        }
        request.onEnding(end);
      }
      const standIn = standInFor(request, request.output, request.origin, controller.signal);
      return callerOf(standIn, visibleTo, core, parts);
    },

    keep(request, visibleTo) {
      request.signal.throwIfAborted();
      if (core.activity.closed) throw shuttingDown();
      const kept = new Kept(request.output.auth);
      kept.onClosed(takeMemory(request));
      core.activity.outlets.add(kept);
      kept.onClosed(() => core.activity.outlets.delete(kept));
      kept.onClosed(watchToken(kept, request.output.caller.reauthenticate, core));
      const origin = { ...request.origin, place: kept, isStateless: true };
      const caller = callerOf(
        standInFor(request, kept, origin, kept.signal),
        visibleTo,
        core,
        parts,
      );
      return Object.assign(caller, { release: kept.release }) satisfies KeptCaller;
    },

    async notify(request, method, params) {
      const { output, signal } = request;
      if (request.done) return;
      const json = notification(method, params);
      const tooLarge = output.sizeError(json);
      // Its request fails, since a client hangs up on such a message and must not miss it unawares.
      if (tooLarge) return request.reject(tooLarge);
      output.send(json);
      if (!output.full || output.isEnding) return;
      const waiter = { flush: ignore };
      const drained = new Promise<void>((flush) =>
        output.waitForDrain(Object.assign(waiter, { flush })),
      );
      await untilAborted(drained, signal).catch(() => output.stopWaiting(waiter));
    },
  };
}

/** A caller with no channel, whom its token's end, `disconnect` and closing reach as they do an outlet. */
class Kept implements Haltable {
  auth: Auth | undefined;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly release = () => this.#controller.abort(abortReason(OVER));

  constructor(auth: Auth | undefined) {
    this.auth = auth;
  }

  halt(_reason: unknown, error: ResourceError): void {
    this.#controller.abort(abortReason(error));
  }

  onClosed(action: () => void): void {
    if (this.signal.aborted) action();
    else onAbort(this.signal, action);
  }
}

/** A request with no answer and no client to talk to. Its `auth` is the one that was last confirmed. */
function standInFor(
  { id, revision, client }: McpRequest,
  holder: { readonly auth: Auth | undefined },
  origin: Origin,
  signal: AbortSignal,
): McpRequest {
  return {
    id,
    revision,
    client,
    origin,
    signal,
    get auth() {
      return holder.auth;
    },
    get isAborted() {
      return signal.aborted;
    },
    nested: true,
    maxResponseSize: undefined,
    carrier: undefined,
    ask: () => Promise.reject(new HandlerError('A read for an extension cannot ask the client')),
    log: ignore,
    progress: ignore,
    limitTime: ignore,
    reserve: ignore,
    countHandler: () => ignore,
  };
}

function callerOf(
  standIn: McpRequest,
  visibleTo: Visibility | undefined,
  { budget, callers, timeouts: { requestMs } }: Core,
  parts: ViewParts,
): ExtensionCaller {
  /** Runs `work` as a request of its own, with a deadline and its own part of the budget. */
  const alone = async <T>(work: (request: McpRequest) => Promise<T>): Promise<T> => {
    const request = new NestedRequest(standIn);
    const claim = { client: request.auth?.subject ?? request.client.name, bytes: 0 };
    let isOver = false;
    request.reserve = (bytes = 0) => (isOver ? undefined : budget.reserve(claim, Math.ceil(bytes)));
    request.limitTime(Number.isFinite(requestMs) ? requestMs : READ_MS);
    try {
      return await request.run(() => untilAborted(work(request), standIn.signal));
    } finally {
      isOver = true;
      budget.release(claim);
    }
  };
  const read = (uri: string, request: McpRequest) =>
    parts.dispatcher.nest('resources/read', { uri }, request, { standsIn: true });
  const mayFollow = async (uri: string, request: McpRequest) =>
    (await visibleTo?.(request.auth)) !== false && parts.follows.mayFollow(uri, request);

  return {
    get auth() {
      return standIn.auth;
    },
    get key() {
      const key = callerKey(standIn.auth);
      const { name, version } = standIn.client;
      // A delegate may serve each connection something else, so callers on two are not alike.
      const { place, isStateless } = standIn.origin;
      const where = isStateless && typeof place !== 'string' ? '' : callers.addressOf(place).name;
      return key === undefined ? undefined : JSON.stringify([key, name, version, where]);
    },
    get timeLeftMs() {
      return timeLeft(standIn.auth);
    },
    signal: standIn.signal,
    view: {
      ...createView(standIn, parts),
      read: (uri) => alone(async (request) => Object(await read(uri, request)).contents),
      open: (uri, use) => alone((request) => createView(request, parts).open(uri, use)),
      mayFollow: (uri) => alone((request) => mayFollow(uri, request)),
    },
  };
}
