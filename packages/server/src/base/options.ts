import type { Auth } from './auth.ts';
import { checkCount, checkNames } from './check-options.ts';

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
  /** Bytes in one answer. A larger one becomes an error. Default: no limit. */
  readonly responseSize: number;
  /** Bytes of the answers that are reserved or wait to be sent. Past it, `reserve` waits. Default: 64 MiB. */
  readonly answerBytes: number;
  /** The same, for one connection, session or stateless caller. Default: 16 MiB. */
  readonly clientAnswerBytes: number;
  /** Bytes of the large answers that wait to be sent. Past it, further ones become errors. Default: 128 MiB. */
  readonly unsentBytes: number;
  /** The memory of the large requests that wait in `reserve`, all together. Default: 64 MiB. */
  readonly waitingBytes: number;
  /** The memory of all subscriptions in this process together. Default: 200 MiB. */
  readonly subscriptionBytes: number;
  /** The most of `listenRequests` and of `subscriptionBytes` that one subject may take. Default: 100. */
  readonly subjectPercent: number;
  /** The memory of all results that `memo` keeps. Default: 64 MiB. */
  readonly memoBytes: number;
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
  /** For a request's handler, before the client gets an error. Default: for ever. */
  readonly requestMs: number;
  /** Before the token of an open stream or socket is checked again, or `false` for never. Default: 1 minute. */
  readonly reauthenticateMs: number | false;
}

/** One client's subscription to one URI. */
export interface SubscriptionEvent {
  /** The URI, as the client spelt it. */
  readonly uri: string;
  /** The subscriber. */
  readonly auth: Auth | undefined;
}

const MIB = 1024 * 1024;

export const DEFAULT_LIMITS: Limits = {
  messageSize: 4 * MIB,
  uriLength: 16_384,
  nesting: 100,
  requestsInFlight: 1000,
  statelessRequests: 10_000,
  subscriptions: 10_000,
  listenRequests: 50_000,
  sessions: 10_000,
  responseSize: Number.POSITIVE_INFINITY,
  answerBytes: 64 * MIB,
  clientAnswerBytes: 16 * MIB,
  unsentBytes: 128 * MIB,
  waitingBytes: 64 * MIB,
  subscriptionBytes: 200 * MIB,
  subjectPercent: 100,
  memoBytes: 64 * MIB,
};

export const DEFAULT_TIMEOUTS: Timeouts = {
  answerMs: 10 * 60_000,
  sessionIdleMs: 30 * 60_000,
  sessionGraceMs: 3000,
  watchStartMs: 5000,
  requestMs: Number.POSITIVE_INFINITY,
  reauthenticateMs: 60_000,
};

export function checkCacheHint(hint: CacheHint = {}): void {
  checkNames('cache.', hint, ['ttlMs', 'scope']);
  const { ttlMs = 0, scope = 'private' } = hint;
  checkCount('cache.ttlMs', ttlMs, 0);
  if (scope !== 'public' && scope !== 'private') {
    throw new TypeError(`cache.scope must be 'public' or 'private', not ${String(scope)}`);
  }
}

export function publicBesideRule(label: string): TypeError {
  return new TypeError(
    `${label}: cache.scope cannot be 'public' beside an access rule, as shared caches skip the rule`,
  );
}
