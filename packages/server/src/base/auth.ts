import { type Awaitable, andThen, attempt } from './awaitable.ts';
import type { Report } from './errors.ts';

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
