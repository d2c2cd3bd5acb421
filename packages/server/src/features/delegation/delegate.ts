import type { Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { Client, Context } from '../../dispatch/context.ts';

/** A list of the protocol, by the field that holds it in a result. */
export type ListName = 'tools' | 'prompts' | 'resources' | 'resourceTemplates';

/** A function of the context, with one more parameter at its end. */
type Plus<Name extends 'log' | 'progress' | 'elicit' | 'sample' | 'roots', Last> = (
  ...parameters: [...Parameters<Context[Name]>, last?: Last]
) => ReturnType<Context[Name]>;

/** The context's questions. Each may end with a signal, which withdraws it from a legacy client. */
export interface Asks {
  readonly elicit: Plus<'elicit', AbortSignal>;
  readonly sample: Plus<'sample', AbortSignal>;
  readonly roots: Plus<'roots', AbortSignal>;
}

/** What `handle` gets: a handler's context and the caller. A log or progress may end with its `_meta`. */
export interface DelegateContext extends Omit<Context, keyof Asks | 'log' | 'progress'>, Asks {
  /** Who is asking. */
  readonly caller: DelegateCaller;
  readonly log: Plus<'log', object>;
  readonly progress: Plus<'progress', object>;
}

/**
 * One caller on one connection or session, or in one stateless request. The stateless requests of
 * an authenticated caller count as one connection. It may be kept, and used outside any request.
 */
export interface DelegateCaller extends Asks {
  /** The same for all of this caller's requests, and for nobody else's. */
  readonly id: string;
  /** Who was authenticated. */
  readonly auth: Auth | undefined;
  /** The client. */
  readonly client: Client;
  /** The revision of the protocol that the client speaks. */
  readonly revision: string;
  /** Whether it is on a connection, such as stdio or a WebSocket, whose end `listen` always tells of. */
  readonly hasConnection: boolean;
  /**
   * Sends a notification to this caller alone, on any replica. A change goes to those who follow
   * that list or URI. Anything else goes only to a legacy client, as do questions.
   */
  notify(method: string, params?: Record<string, unknown>): void;
  /** Tells `listener` when the caller has gone, or has new roots. Returns the function that stops this. */
  listen(listener: (event: 'ended' | 'rootsChanged') => void): () => void;
}

/** What `find` and `watch` get: who wants it, and until when. */
export interface CallerContext {
  /** Who is asking. */
  readonly caller: DelegateCaller;
  /** Aborts when the request or subscription ends. */
  readonly signal: AbortSignal;
}

/** A request of the protocol, as a delegate gets it. */
export interface DelegateRequest {
  /** Such as `tools/call`. */
  readonly method: string;
  /** As the client sent them. */
  readonly params: Record<string, unknown>;
  /** Whether a handler made it, in which case the result cannot be `input_required`. */
  readonly nested: boolean;
}

/** Serves a catalogue that differs by caller, behind the server's own entries. */
export interface Delegate {
  /**
   * The names, URIs and templates that it is known to have. One that is taken throws. A URI
   * here wins over an entry that has only an equivalent spelling, unless that entry has a rule.
   */
  readonly names?: { readonly [List in ListName]?: readonly string[] } | undefined;
  /** The item of that name, URI or template as it would be listed, if this caller may have it. */
  find(list: ListName, name: string, context: CallerContext): Awaitable<object | undefined>;
  /**
   * Answers a list, a read, or a call, prompt or completion for what `find` gave, with a result of
   * the protocol. `undefined` stands for an empty list, or for a URI that it does not serve.
   * The `requestState` of an `input_required` result is signed on its way out, and comes back as it was.
   */
  handle(request: DelegateRequest, context: DelegateContext): Awaitable<object | undefined>;
  /** Says that a caller follows a URI, or without one the lists, until `signal` aborts. */
  watch?(uri: string | undefined, context: CallerContext): Awaitable<void>;
}
