import { type Awaitable, andThen, attempt } from './awaitable.ts';
import { type Report, ResourceError } from './errors.ts';

/** Who is calling. Add your own fields by augmenting this interface. */
export interface Auth {
  /** Identifies the caller. Sessions and signed state belong to it. */
  readonly subject: string;
  /** What the caller's token grants. */
  readonly scopes: readonly string[];
  /**
   * When the token expires, and with it the caller's streams and sockets: a `Date`, or time since
   * 1970 in milliseconds. A number below 10¹¹ is read as seconds, as in a JWT's `exp`.
   */
  readonly expiresAt?: number | Date;
  /** All that the token says, such as the caller's organisation. The JWT authenticator fills it in. */
  readonly claims?: Readonly<Record<string, unknown>>;
}

/** Turns a bearer token into its caller, or into `undefined` to refuse it. */
export type Authenticate = (token: string) => Awaitable<Auth | undefined | null>;

/** Decides whether a caller may know of something. Anything but `true` denies, as does a throw. */
export type AccessRule = (caller: { auth: Auth | undefined }) => Awaitable<boolean>;

/** The milliseconds that are left to a caller's token. */
export function timeLeft(auth: Auth | undefined): number {
  if (auth?.expiresAt === undefined) return Number.POSITIVE_INFINITY;
  const expiry = Number(auth.expiresAt);
  return (expiry < 1e11 ? expiry * 1000 : expiry) - Date.now();
}

/** Asks a user's rule. No rule allows, and a rule that throws denies. */
export function permits<Subject>(
  rule: ((subject: Subject) => Awaitable<boolean>) | undefined,
  subject: Subject,
  report: Report,
): Awaitable<boolean> {
  if (!rule) return true;
  return attempt(
    () => andThen(rule(subject), (verdict) => verdict === true),
    (error) => {
      report(error);
      return false;
    },
  );
}

/** Whether a caller may know that something exists. */
export type Visibility = (auth: Auth | undefined) => Awaitable<boolean>;

export function visibility(
  definition: { readonly allow?: AccessRule },
  report: Report,
): Visibility | undefined {
  const allow = definition.allow?.bind(definition);
  return allow && ((auth) => permits(allow, { auth }, report));
}

/** The caller's tenant, or `undefined` for one who has none. */
export type TenantOf = (auth: Auth | undefined) => string | undefined;

/** Allows those whom both allow. An absent one allows everyone. */
export function both(
  first: Visibility | undefined,
  second: Visibility | undefined,
): Visibility | undefined {
  if (!first || !second) return first ?? second;
  return (auth) => andThen(first(auth), (allowed) => allowed && second(auth));
}

/** How deep a token is looked for: enough for the headers of an HTTP client that carries it. */
const MOST_LEVELS = 6;
const COLLECTIONS = ['Map', 'Set', 'Headers', 'URLSearchParams'];

const tokens = new WeakMap<Auth, string>();

/** Notes the token that a caller showed, which `authenticate` may have put into its result. */
export function rememberToken(auth: Auth, token: string): void {
  tokens.set(auth, token);
}

/** The caller for a log: without any field of the user's own that holds the token. */
export function withoutToken(auth: Auth | undefined): Auth | undefined {
  const token = auth && tokens.get(auth);
  if (!auth || !token) return auth;
  const { subject, scopes, ...own } = auth;
  const safe = Object.entries(own).filter(([, value]) => !holds(value, token));
  if (safe.length === Object.keys(own).length) return auth;
  return { subject, scopes, ...Object.fromEntries(safe) };
}

/** An error for a log. Of one that holds the caller's token, only the message and the code are left. */
export function errorWithoutToken(error: unknown, auth: Auth | undefined): unknown {
  const token = auth && tokens.get(auth);
  if (!token || !holds(error, token)) return error;
  const text = error instanceof Error ? error.message : 'What was thrown holds the token';
  const message = text.replaceAll(token, '[token]');
  return error instanceof ResourceError
    ? new ResourceError(message, { code: error.code })
    : new Error(message);
}

function holds(root: unknown, token: string): boolean {
  const levels = new Map([[root, 0]]);
  for (const [value, level] of levels) {
    if (typeof value === 'string' && value.includes(token)) return true;
    if (level === MOST_LEVELS) continue;
    for (const part of partsOf(value)) if (!levels.has(part)) levels.set(part, level + 1);
  }
  return false;
}

/** What a logger could print of a value. No getter is run, since one might throw. */
function partsOf(value: unknown): Iterable<unknown> {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return [];
  if (value instanceof URL) return [value.href];
  if (COLLECTIONS.includes(Reflect.get(value, Symbol.toStringTag))) return value as Set<unknown>;
  return Object.values(Object.getOwnPropertyDescriptors(value)).map((field) => field.value);
}
