import { createHash } from 'node:crypto';
import type { Auth } from '@mcp-resources/server';
import { type AuthInfo, verifiedInfo } from './auth-info.ts';

/** The options of `sdkAuthenticator`. The last two are those of the SDKs' `requireBearerAuth`. */
export interface SdkAuthenticatorOptions {
  /** Names the user who holds a token. Default: `extra.sub`, or else a hash of the token. */
  readonly subject?: (info: AuthInfo) => string;
  /** The scopes that every token must grant. */
  readonly requiredScopes?: readonly string[];
  /** The resource for which every token must have been issued. */
  readonly expectedResource?: string | URL;
}

const OPTIONS = ['subject', 'requiredScopes', 'expectedResource'];

/**
 * Makes the server's `authenticate` out of a token verifier that was written for the SDK. Mounted
 * handlers get its `AuthInfo` whole.
 */
export function sdkAuthenticator(
  verifier: { verifyAccessToken(token: string): Promise<AuthInfo> },
  options: SdkAuthenticatorOptions = {},
): (token: string) => Promise<Auth | undefined> {
  // Checked by hand, since `checkOptions` would load the server for users of `sdkTemplate`.
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new TypeError(`Unknown option ${unknown}. Use ${OPTIONS.join(', ')}.`);
  if (typeof verifier?.verifyAccessToken !== 'function') {
    throw new TypeError('sdkAuthenticator takes an object that has verifyAccessToken(token)');
  }
  const { subject, requiredScopes = [], expectedResource } = options;

  const refuseScopes = async (): Promise<never> => {
    const { InsufficientScopeError } = await import('@mcp-resources/server');
    throw new InsufficientScopeError(requiredScopes);
  };

  return async (token) => {
    let info: AuthInfo;
    try {
      info = await verifier.verifyAccessToken(token);
    } catch (error) {
      // The OAuth error is in `errorCode` in SDK 1.x, and in `code` in 2.x.
      const { code, errorCode = code } = Object(error);
      if (errorCode === 'invalid_token') return undefined;
      if (errorCode === 'insufficient_scope') return refuseScopes();
      throw error;
    }
    // All but the token goes into `auth`, since any of it may tell two callers apart.
    const { token: _secret, ...claims } = info;
    const { scopes, expiresAt, resource } = claims;
    if (typeof expiresAt !== 'number') return undefined;
    if (expectedResource && bare(resource) !== bare(expectedResource)) return undefined;
    if (!requiredScopes.every((scope) => scopes.includes(scope))) return refuseScopes();
    const holder = subject ? subject(info) : defaultSubject(info, token);
    const extra = { ...info.extra };
    verifiedInfo.set(extra, info);
    return { ...claims, subject: holder, extra };
  };
}

// Never `clientId`: all the users of one application would own one another's sessions.
function defaultSubject({ extra }: AuthInfo, token: string): string {
  if (typeof extra?.sub === 'string' && extra.sub) return extra.sub;
  return createHash('sha256').update(token).digest('base64url');
}

/** A resource's URL without its fragment and final slash, as the SDKs compare them. */
function bare(resource: string | URL | undefined): string {
  return String(resource).replace(/\/?(#.*)?$/s, '');
}
