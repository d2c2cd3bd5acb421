import { type Auth, InsufficientScopeError } from '@mcp-resources/server';
import { checkOptions, type ProtectedResource } from '@mcp-resources/server/transport';
import { errors, type JWTPayload, jwtVerify } from 'jose';
import { IssuerKeys } from './issuer-keys.ts';

/** The options of `jwtAuthenticator`. */
export interface JwtOptions {
  /** The authorization server, exactly as tokens name it in `iss`. */
  readonly issuer: string;
  /** This server, as tokens name it in `aud`: normally the endpoint's public URL. */
  readonly audience: string;
  /** Where the issuer publishes its keys. It must be HTTPS, unless it is on loopback. */
  readonly jwksUrl: string | URL;
  /** Scopes that every token must grant. One that lacks any gets 403. */
  readonly requiredScopes?: readonly string[];
  /** How far the issuer's clock may be from ours. Default: 0. */
  readonly clockToleranceMs?: number;
}

/** The holder of a JWT. */
export interface JwtAuth extends Pick<Auth, 'subject' | 'scopes'> {
  /** When the token stops being accepted. */
  readonly expiresAt: Date;
  /** All that the token says. */
  readonly claims: Readonly<Record<string, unknown>>;
}

/** A value for the server's `authenticate` option. */
export interface JwtAuthenticator {
  (token: string): Promise<JwtAuth | undefined>;
  /** What the transports tell clients that have no token. */
  readonly protectedResource: ProtectedResource;
}

/** Accepts JWT access tokens that the issuer signed for this server, and that have not expired. */
export function jwtAuthenticator(options: JwtOptions): JwtAuthenticator {
  checkOptions(options, ['issuer', 'audience', 'jwksUrl', 'requiredScopes', 'clockToleranceMs']);
  const { issuer, audience, requiredScopes = [], clockToleranceMs = 0 } = options;
  // `jose` skips the check of a claim that it is given nothing for, as from an unset variable.
  for (const [name, value] of Object.entries({ issuer, audience })) {
    if (typeof value !== 'string' || !value) throw new TypeError(`jwtAuthenticator needs ${name}`);
  }
  if (!Number.isFinite(clockToleranceMs) || clockToleranceMs < 0) {
    throw new RangeError(`clockToleranceMs must be a number, 0 or more, not ${clockToleranceMs}`);
  }
  const keys = new IssuerKeys(trustedUrl(String(options.jwksUrl)));
  const checks = {
    issuer,
    audience: spellingsOf(audience),
    requiredClaims: ['exp'],
    clockTolerance: clockToleranceMs / 1000,
  };

  const verifyOnce = async (token: string): Promise<JWTPayload | undefined | typeof NO_KEY> => {
    try {
      return (await jwtVerify(token, keys.find, checks)).payload;
    } catch (error) {
      if (error instanceof errors.JWKSMultipleMatchingKeys) {
        for await (const key of error) {
          const verified = await jwtVerify(token, key, checks).catch(() => undefined);
          if (verified) return verified.payload;
        }
        return NO_KEY;
      }
      if (blamesKeys(error)) return NO_KEY;
      if (blamesToken(error)) return undefined;
      throw error;
    }
  };

  /** A token that no key fits may be under a new one, so it waits for keys that are younger than it. */
  const verify = async (token: string): Promise<JWTPayload | undefined> => {
    let claims = await verifyOnce(token);
    if (claims !== NO_KEY) return claims;
    await keys.renew();
    claims = await verifyOnce(token);
    return claims === NO_KEY ? undefined : claims;
  };

  const authenticate = async (token: string): Promise<JwtAuth | undefined> => {
    const claims = await verify(token);
    if (typeof claims?.sub !== 'string' || !claims.sub) return undefined;
    const scopes = scopesOf(claims);
    if (!requiredScopes.every((scope) => scopes.includes(scope))) {
      throw new InsufficientScopeError(requiredScopes);
    }
    const expiresAt = new Date(Math.min(Number(claims.exp) * 1000 + clockToleranceMs, LAST_DATE));
    return { subject: claims.sub, scopes, expiresAt, claims };
  };

  const protectedResource: ProtectedResource = {
    authorizationServers: isWebUrl(issuer) ? [issuer] : undefined,
    scopes: requiredScopes.length > 0 ? requiredScopes : undefined,
    resource: isWebUrl(audience) ? audience : undefined,
  };
  return Object.assign(authenticate, { protectedResource });
}

/**
 * The claims of a caller that `jwtAuthenticator` let in, and none for any other.
 * `Claims` is what you know your issuer to write: it is not checked.
 */
export function claimsOf<Claims extends object = Record<string, unknown>>(
  auth: Auth | undefined,
): Readonly<Partial<Claims>> {
  return ((auth as JwtAuth | undefined)?.claims ?? {}) as Partial<Claims>;
}

const LAST_DATE = 8.64e15;

const NO_KEY = Symbol('no key fits');

function blamesKeys(error: unknown): boolean {
  return (
    error instanceof errors.JWKSNoMatchingKey ||
    error instanceof errors.JWSSignatureVerificationFailed
  );
}

/** Tells a bad token from keys that could not be fetched, which is no reason to refuse one. */
function blamesToken(error: unknown): boolean {
  return [
    errors.JWSInvalid,
    errors.JWTInvalid,
    errors.JWTExpired,
    errors.JWTClaimValidationFailed,
    errors.JOSENotSupported,
  ].some((kind) => error instanceof kind);
}

/** RFC 9068 has `scope`, as words. Some issuers write `scp`, or an array. */
function scopesOf(claims: JWTPayload): string[] {
  const granted = claims.scope ?? claims.scp;
  const scopes: unknown = typeof granted === 'string' ? granted.split(' ') : granted;
  return Array.isArray(scopes) ? scopes.filter((scope) => scope && typeof scope === 'string') : [];
}

/** A bare origin is the same URL with a slash, which some clients add when they ask for a token. */
function spellingsOf(audience: string): string[] {
  if (!isWebUrl(audience)) return [audience];
  const { origin, href } = new URL(audience);
  return href === `${origin}/` ? [audience, origin, href] : [audience];
}

function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

// Whoever can change the keys on their way here can sign any token.
function trustedUrl(text: string): URL {
  const url = isWebUrl(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:') return url;
  if (url && ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname)) return url;
  throw new TypeError(`jwksUrl must be an https URL, or an http one on loopback, not "${text}"`);
}
