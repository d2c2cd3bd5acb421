import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { DEFAULT_HOST, REDIS_VARIABLE, type ServeFlags, TOKEN_VARIABLE } from '../flags.ts';
import { say, UsageError } from '../messages.ts';
import { absolute, type NamedPath, parsePaths } from '../paths.ts';
import { postgresArguments } from '../sources/postgres.ts';

/** A flag as it was typed, before its value was parsed. */
export type TypedFlag = readonly [flag: string, value?: string];

/** How a client starts the command. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Variables that it also needs, whose values are never printed. */
  readonly secrets: readonly string[];
}

/** How a client reaches the command under `--http`. */
export interface Remote {
  readonly url: string;
  readonly secrets: readonly string[];
}

/** What a Postgres URL may leave to the environment, which most clients do not pass on. */
const POSTGRES_SETTINGS = ['PGHOST', 'PGPORT', 'PGUSER', 'PGDATABASE', 'PGSSLMODE', 'PGPASSFILE'];

/** The same run, for a client with another working directory, `PATH` and environment. */
export function launchOf(
  paths: readonly NamedPath[],
  typed: readonly TypedFlag[],
  flags: ServeFlags,
): Launch {
  const databases = postgresArguments(paths, flags).map(({ name, url }) => ({
    name,
    ...withoutPassword(url),
  }));
  const passwords = new Set(
    databases.map(({ password }) => password || process.env.PGPASSWORD).filter(Boolean),
  );
  if (passwords.size > 1) say('The databases have different passwords: put them in ~/.pgpass.');
  const settings = POSTGRES_SETTINGS.filter((name) => databases.length > 0 && process.env[name]);

  return {
    command: process.execPath,
    args: [
      resolve(process.argv[1] ?? ''),
      'serve',
      ...paths.map(pathArgument),
      ...databases.flatMap(({ name, url }) => [
        '--postgres',
        name === 'db' ? url : `${name}=${url}`,
      ]),
      ...typed.flatMap(flagArguments),
    ],
    env: Object.fromEntries(settings.map((name) => [name, process.env[name] ?? ''])),
    secrets: [
      ...(passwords.size === 1 ? ['PGPASSWORD'] : []),
      ...(flags.redis ? [REDIS_VARIABLE] : []),
    ],
  };
}

export function remoteOf({
  http: port,
  host = DEFAULT_HOST,
  allowedHost = [],
}: ServeFlags): Remote {
  if (port === 0) throw new UsageError('--print-config needs a fixed port after --http');
  const isEveryAddress = host === '0.0.0.0' || host === '::';
  const name = isEveryAddress
    ? (allowedHost.find((one) => !one.includes('*')) ?? 'localhost')
    : host;
  return {
    url: `http://${isIPv6(name) ? `[${name}]` : name}:${port}/mcp`,
    secrets: process.env[TOKEN_VARIABLE] === undefined ? [] : [TOKEN_VARIABLE],
  };
}

function flagArguments([flag, value]: TypedFlag): string[] {
  if (['--print-config', '--postgres', '--redis'].includes(flag)) return [];
  if (value === undefined) return [flag];
  if (flag === '--skills') return [flag, absolute(value)];
  if (flag === '--sqlite') return [flag, ...parsePaths([value]).map(pathArgument)];
  return [flag, value.replace(/postgres(?:ql)?:\/\/.*/is, (url) => withoutPassword(url).url)];
}

function pathArgument({ name, path }: NamedPath): string {
  return name === undefined ? absolute(path) : `${name}=${absolute(path)}`;
}

/** By pattern, since `URL` refuses the form for a socket, which has no host. */
function withoutPassword(url: string): { url: string; password: string | undefined } {
  const [, start = '', password, place = '', query = ''] =
    /^(\w+:\/\/(?:[^:/?]*(?=:[^/?]*@))?)(?::([^/?]*)(?=@))?([^?]*)\??(.*)$/s.exec(url) ?? [];
  const parameters = new URLSearchParams(query);
  const kept = [...parameters].flatMap(([name, value]) => {
    if (/password/i.test(name)) return [];
    const isFile = /^ssl(?:rootcert|cert|key)$/.test(name) && value !== 'system';
    return `${name}=${encodeURIComponent(isFile ? absolute(value) : value).replaceAll('%2F', '/')}`;
  });
  return {
    url: start + place + (kept.length > 0 ? `?${kept.join('&')}` : ''),
    password: parameters.get('password') ?? password,
  };
}
