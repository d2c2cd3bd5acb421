import type { LoggingLevel, RequestId, ServerCapabilities } from '@mcp-resources/protocol';
import type { LegacyRevision } from '@mcp-resources/protocol/constants';
import { ErrorCode, MetaKey, type Revision } from '@mcp-resources/protocol/constants';
import { commonProblem } from '@mcp-resources/protocol/wire';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { RefusedError, type ResourceError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Quota } from '../base/quota.ts';
import { LIST_KINDS, type ListKind } from '../dispatch/change-feed.ts';
import type { Client } from '../dispatch/context.ts';
import type { Answer, Method } from '../dispatch/methods.ts';
import type { Carrier, McpRequest, Question } from '../dispatch/request.ts';
import type { Output } from '../live/subscription.ts';

/** What a legacy client has settled with the server. */
export interface SessionState {
  readonly revision: LegacyRevision;
  readonly client: Client;
  /** The lists whose changes it was promised. */
  readonly lists: readonly ListKind[];
  logLevel: LoggingLevel;
}

/** A legacy client's session, whether it lives on a connection or behind the backplane. */
export interface Session {
  /** Its name on every replica. A session on a connection has none. */
  readonly id?: string;
  readonly state: SessionState;
  setLogLevel(level: LoggingLevel): Awaitable<void>;
  subscribe(uri: string, auth: Auth | undefined): Promise<unknown>;
  unsubscribe(uri: string): Awaitable<void>;
}

/** The lists whose changes these capabilities promise. */
export function announcedLists(capabilities: ServerCapabilities): ListKind[] {
  return LIST_KINDS.filter((kind) => capabilities[kind]?.listChanged);
}

/** What one client's requests share. */
export interface ClientState {
  session: Session | undefined;
  /** Begins a legacy session. Without it, the client is stateless or has one already. */
  readonly beginSession:
    | ((state: SessionState, request: WireRequest) => Awaitable<void>)
    | undefined;
  /** What the client's listen requests hold together. */
  subscriptions: Quota | undefined;
  /** Who waits for the answer to each of our own requests. */
  questions: Map<unknown, (response: JsonObject) => void> | undefined;
}

/** A request whose envelope is sound. */
export interface Incoming {
  readonly id: RequestId;
  readonly method: string;
  readonly params: JsonObject;
  readonly conversation: ClientState;
}

/** What an era makes of a request. */
export interface Decoded {
  readonly method: Method;
  readonly revision: Revision;
  readonly client: Client;
  /** What the request is about, from before middleware or a handler could change it. */
  readonly subject?: (() => unknown) | undefined;
  /** For a request that comes again with answers: takes up where it left off. */
  readonly resume?: ((request: WireRequest) => Promise<void>) | undefined;
}

/** A request as its era sees it: with the wire that features know nothing of. */
export interface WireRequest extends McpRequest {
  readonly incoming: Incoming;
  readonly decoded: Decoded;
  readonly output: Output;
  /** Once true, nothing more is sent for this request. */
  readonly done: boolean;
  /** Runs `action` when the request ends, however it ends. */
  defer(action: () => void): void;
  /**
   * Runs `action` when its output begins a graceful end, after which the client will not answer.
   * It gets the error for which the server is ending it, such as that of a revoked token.
   */
  onEnding(action: (why: ResourceError | undefined) => void): void;
  /** Marks a request that stays open by design, and so has no deadline and is not in flight. */
  becomeStream(): void;
  /** Ends it with an error, whatever its handler goes on to do. */
  reject(error: ResourceError): void;
  /** Ends it with this answer, before its handler has one. */
  interrupt(why: string, json: string): void;
}

/** What it takes to put a question to a legacy client. */
export type Asking = Pick<
  WireRequest,
  'revision' | 'client' | 'output' | 'signal' | 'defer' | 'onEnding'
> & {
  readonly incoming: Pick<Incoming, 'conversation'>;
};

/** All that differs between the eras for one request. */
export interface Codec {
  /** Finds the method, and checks the parameters. Throws for a request that cannot be served. */
  decode(incoming: Incoming): Decoded;
  encode(answer: Answer, request: WireRequest): string;
  encodeError(error: ResourceError, id: RequestId): string;
  /** The least severe level that the client wants to hear, if any. */
  logLevel(request: WireRequest): LoggingLevel | undefined;
  ask(key: string, question: Question, request: WireRequest): Promise<unknown>;
  carrier?(request: WireRequest): Carrier | undefined;
}

/** A request is modern if it names its revision, and legacy if it opens or has a session. */
export function eraOf({ method, params, conversation }: Incoming): 'legacy' | 'modern' {
  const problem = commonProblem(params);
  if (problem) throw new RefusedError('bad-request', ErrorCode.InvalidParams, problem);
  const isLegacy =
    (params._meta as JsonObject | undefined)?.[MetaKey.ProtocolVersion] === undefined &&
    (conversation.session ||
      (conversation.beginSession && (method === 'initialize' || method === 'ping')));
  return isLegacy ? 'legacy' : 'modern';
}
