import { LONGEST_TIMEOUT_MS } from './alarm.ts';
import type { Auth } from './auth.ts';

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

/**
 * Throws for an option that is not known, since a misspelt one would leave its default in force.
 * `names` are the known options, apart from `durations`: times for a timer, each with its least value.
 */
export function checkOptions(
  options: object,
  names: readonly string[],
  durations: Readonly<Record<string, number>> = {},
): void {
  checkNames('', options, [...names, ...Object.keys(durations)]);
  for (const [name, least] of Object.entries(durations)) {
    const ms: unknown = Reflect.get(options, name);
    if (ms === undefined || (typeof ms === 'number' && ms >= least && ms <= LONGEST_TIMEOUT_MS))
      continue;
    throw new RangeError(
      `${name} must be a number from ${least} to ${LONGEST_TIMEOUT_MS}, not ${ms}`,
    );
  }
}

/** Throws for a name that is not known, in the options at `path`: empty, or such as `limits.`. */
export function checkNames(path: string, options: unknown, names: readonly string[]): void {
  if (options === undefined) return;
  if (typeof options !== 'object' || options === null) {
    throw new TypeError(`${path.slice(0, -1) || 'The options'} must be an object`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !names.includes(name)) {
      throw new TypeError(`Unknown option ${path}${name}. Use ${names.join(', ')}.`);
    }
  }
}

/** Lays the user's numbers over the defaults. */
export function withDefaults<T extends object>(
  group: string,
  defaults: T,
  given: Partial<NoInfer<T>> = {},
): T {
  checkNames(`${group}.`, given, Object.keys(defaults));
  const chosen = Object.entries(given).filter(
    ([name, value]) => value !== undefined && value !== Reflect.get(defaults, name),
  );
  for (const [name, value] of chosen) {
    const isNever = name === 'reauthenticateMs' && (value === false || value === Infinity);
    if (!isNever) checkCount(`${group}.${name}`, value, 1);
  }
  return Object.freeze({ ...defaults, ...Object.fromEntries(chosen) });
}

export function checkCount(name: string, value: unknown, least: number): void {
  if (!Number.isSafeInteger(value) || (value as number) < least) {
    throw new RangeError(`${name} must be a whole number, ${least} or more, not ${String(value)}`);
  }
}
