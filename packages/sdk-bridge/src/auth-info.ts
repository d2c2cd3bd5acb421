import type { Auth } from '@mcp-resources/server';

/** The caller, as the SDKs' handlers and token verifiers know it. */
export interface AuthInfo {
  token: string;
  /** The OAuth client, which many users may share. */
  clientId: string;
  scopes: string[];
  /** In seconds since 1970. */
  expiresAt?: number;
  resource?: URL;
  extra?: Record<string, unknown>;
}

/** What a verifier said, by the caller's `extra`. So it survives a spread, and no log shows the token. */
export const verifiedInfo = new WeakMap<object, AuthInfo>();

/** What the caller's verifier said, or else the nearest thing that can be made of `auth`. */
export function toAuthInfo(auth: Auth): AuthInfo {
  const verified = verifiedInfo.get(Reflect.get(auth, 'extra'));
  if (verified) return { ...verified, scopes: [...auth.scopes] };

  const { scopes, expiresAt, ...extra } = auth;
  const text = (name: string) => {
    const value: unknown = Reflect.get(auth, name);
    return typeof value === 'string' ? value : undefined;
  };
  return {
    token: text('token') ?? '',
    clientId: text('clientId') ?? auth.subject,
    scopes: [...scopes],
    ...(expiresAt !== undefined && { expiresAt: inSeconds(Number(expiresAt)) }),
    extra,
  };
}

// `Auth` takes seconds or milliseconds, and tells them apart at this size.
const inSeconds = (time: number) => Math.floor(time < 1e11 ? time : time / 1000);
