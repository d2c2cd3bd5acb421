import type { Auth } from '@mcp-resources/server';
import { NoIdentityError } from '../errors.ts';
import type { Settings } from '../options.ts';
import { OUTPUT_SETTINGS } from './sql.ts';

/** Settings by name, the role last. */
export type Assignments = readonly (readonly [name: string, value: string])[];

const RESERVED = [
  ...Object.keys(OUTPUT_SETTINGS),
  'role',
  'session_authorization',
  'transaction_read_only',
  'client_encoding',
  'statement_timeout',
];

/** What to set for a caller's transaction. Anything short of a whole identity throws. */
export async function identify(
  as: NonNullable<Settings['as']>,
  auth: Auth | undefined,
): Promise<Assignments> {
  if (!auth) throw new NoIdentityError('it is not authenticated');
  const { role, settings, ...others } = (await as(auth)) ?? { role: undefined };
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`as must return role and settings, not ${unknown}`);
  // To Postgres, the role "none" is the pool's own user.
  if (typeof role !== 'string' || role === '' || role === 'none')
    throw new NoIdentityError('it has no role');

  const assignments = Object.entries(settings ?? {}).map(([name, value]) => {
    if (RESERVED.includes(name.toLowerCase())) throw new TypeError(`as may not set ${name}`);
    if (!['string', 'number', 'bigint', 'boolean'].includes(typeof value))
      throw new NoIdentityError(`it has no value for the setting ${name}`);
    return [name, String(value)] as const;
  });
  return [...assignments, ['role', role]];
}
