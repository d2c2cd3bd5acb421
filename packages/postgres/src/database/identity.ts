import { RefusedCallerError } from '@mcp-resources/database';
import type { Auth } from '@mcp-resources/server';
import type { Settings } from '../options.ts';
import { OUTPUT_SETTINGS } from './sql.ts';

/** Who a transaction runs as. */
export interface Actor {
  /** Absent for the pool's own user. */
  readonly role?: string;
  readonly settings: readonly (readonly [name: string, value: string])[];
  /** What is served: all that is granted, or just what is `shared` or `bound` by row-level security. */
  readonly reach: 'granted' | 'bound' | 'shared';
}

export const POOL_USER: Actor = { settings: [], reach: 'granted' };

/** The server's option, if it has one. */
export type TenantOf = ((auth: Auth) => unknown) | undefined;

const RESERVED = [
  ...Object.keys(OUTPUT_SETTINGS),
  'role',
  'session_authorization',
  'transaction_read_only',
  'client_encoding',
  'statement_timeout',
];

/** Anything short of a whole identity throws. */
export async function identify(
  as: Settings['as'],
  tenantOf: TenantOf,
  auth: Auth | undefined,
): Promise<Actor> {
  if (!as) return tenantOf ? { ...POOL_USER, reach: 'shared' } : POOL_USER;
  if (!auth) throw new RefusedCallerError('it is not authenticated');
  const { role, settings: given, ...others } = (await as(auth)) ?? { role: undefined };
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`as must return role and settings, not ${unknown}`);
  // To Postgres, the role "none" is the pool's own user.
  if (typeof role !== 'string' || role === '' || role === 'none')
    throw new RefusedCallerError('it has no role');

  const settings = Object.entries(given ?? {}).map(([name, value]) => {
    if (RESERVED.includes(name.toLowerCase())) throw new TypeError(`as may not set ${name}`);
    if (!['string', 'number', 'bigint', 'boolean'].includes(typeof value))
      throw new RefusedCallerError(`it has no value for the setting ${name}`);
    return [name, String(value)] as const;
  });
  const isConfined = settings.length > 0 || (tenantOf?.(auth) ?? '') !== '';
  return { role, settings, reach: isConfined ? 'bound' : 'granted' };
}
