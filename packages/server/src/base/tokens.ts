import type { Auth } from './auth.ts';
import { ResourceError } from './errors.ts';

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
