import type { Icon } from '@mcp-resources/protocol';
import type { Auth, Authenticate } from './auth.ts';
import type { Backplane } from './backplane/backplane.ts';
import type { Frozen } from './json.ts';

/** How clients on revision 2026-07-28 may cache a result. */
export interface CacheHint {
  /** How long the result stays fresh. Default: 0. */
  readonly ttlMs?: number;
  /** Whether caches may share it between callers. Default: `private`. */
  readonly scope?: 'public' | 'private';
}

/** The most that a client may ask of the server. */
export interface Limits {
  /** Bytes in one incoming message. Default: 4 MiB. */
  readonly messageSize: number;
  /** Characters in a URI. Default: 16,384. */
  readonly uriLength: number;
  /** Levels of arrays and objects in a tool's arguments or a client's answer. Default: 100. */
  readonly nesting: number;
  /** Unanswered requests on one connection or session, or in one batch. Default: 1,000. */
  readonly requestsInFlight: number;
  /** Unanswered requests that belong to no connection or session, all together. Default: 10,000. */
  readonly statelessRequests: number;
  /** Subscriptions on one connection, session or HTTP listen stream. Default: 10,000. */
  readonly subscriptions: number;
  /** Open `subscriptions/listen` requests in this process. Default: 50,000. */
  readonly listenRequests: number;
  /** HTTP sessions of legacy clients, across all replicas. Default: 10,000. */
  readonly sessions: number;
}

/** How long the server waits. */
export interface Timeouts {
  /** For a client's answer to `elicit`, `sample` or `roots`. Default: 10 minutes. */
  readonly answerMs: number;
  /** Before an HTTP session with no request and no stream is forgotten. Default: 30 minutes. */
  readonly sessionIdleMs: number;
  /** Before an HTTP session with no stream stops counting as a subscriber. Default: 3 seconds. */
  readonly sessionGraceMs: number;
  /** For a `watch` to start, before its subscribers are accepted anyway. Default: 5 seconds. */
  readonly watchStartMs: number;
}

/** One client's subscription to one URI. */
export interface SubscriptionEvent {
  /** The URI, as the client spelt it. */
  readonly uri: string;
  /** The subscriber. */
  readonly auth: Auth | undefined;
}

/** The options of a `ResourceServer`. */
export interface ServerOptions {
  /** The server's name, for programs. */
  readonly name: string;
  /** The server's version. */
  readonly version: string;
  /** The server's name, for people. */
  readonly title?: string;
  /** What the server is for. */
  readonly description?: string;
  /** Where to read more about the server. */
  readonly websiteUrl?: string;
  /** Icons that a client may show. */
  readonly icons?: Frozen<Icon[]>;
  /** Guidance that a client may give to its model. */
  readonly instructions?: string;
  /** Which template serves a URI that several match: the most specific (default) or the first added. */
  readonly order?: 'specificity' | 'registration';
  /** Items on one page of a list. Default: 1,000. */
  readonly pageSize?: number;
  /** How lists and discovery may be cached. It is private while any access rule exists. */
  readonly cache?: CacheHint;
  /** Turns subscriptions or announcements of list changes off. Both are on by default. */
  readonly capabilities?: {
    readonly resources?: { readonly subscribe?: boolean; readonly listChanged?: boolean };
  };
  /** Adds the tools `list_resources` and `read_resource`, for clients that cannot use resources. */
  readonly resourceTools?: boolean;
  /** Makes every network transport demand a bearer token, and says who holds it. */
  readonly authenticate?: Authenticate;
  /**
   * The secrets for the state that carries a client's earlier answers. The first signs and all
   * verify. Default: a random one, shared through the backplane.
   */
  readonly stateSecret?: string | readonly string[];
  /** Joins this process to its replicas. The server closes it. Default: in memory. */
  readonly backplane?: Backplane;
  /** Replaces any of the default limits. */
  readonly limits?: Partial<Limits>;
  /** Replaces any of the default time-outs. */
  readonly timeouts?: Partial<Timeouts>;
  /** Receives every error that is hidden from clients. Default: standard error. */
  readonly onError?: (error: unknown) => void;
  /** Observes each subscription that begins in this process. */
  readonly onSubscribe?: (subscription: SubscriptionEvent) => unknown;
  /** Observes each subscription that ends in this process, however it ends. */
  readonly onUnsubscribe?: (subscription: SubscriptionEvent) => unknown;
}

export const DEFAULT_LIMITS: Limits = {
  messageSize: 4 * 1024 * 1024,
  uriLength: 16_384,
  nesting: 100,
  requestsInFlight: 1000,
  statelessRequests: 10_000,
  subscriptions: 10_000,
  listenRequests: 50_000,
  sessions: 10_000,
};

export const DEFAULT_TIMEOUTS: Timeouts = {
  answerMs: 10 * 60_000,
  sessionIdleMs: 30 * 60_000,
  sessionGraceMs: 3000,
  watchStartMs: 5000,
};
