import type { Auth } from './auth.ts';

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
  const safe = Object.entries(own).filter(([, value]) => !holds(value, token, 3));
  if (safe.length === Object.keys(own).length) return auth;
  return { subject, scopes, ...Object.fromEntries(safe) };
}

function holds(value: unknown, token: string, levels: number): boolean {
  if (typeof value === 'string') return value.includes(token);
  if (typeof value !== 'object' || value === null || levels === 0) return false;
  return Object.values(value).some((item) => holds(item, token, levels - 1));
}
