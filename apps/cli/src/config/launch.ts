import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { DEFAULT_HOST, REDIS_VARIABLE, type ServeFlags, TOKEN_VARIABLE } from '../flags.ts';
import { say, UsageError } from '../messages.ts';
import { absolute, type NamedPath, parsePaths } from '../paths.ts';
import { postgresArguments } from '../sources/postgres.ts';
import { parseUrl } from '../sources/postgres-url.ts';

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
const POSTGRES_SETTINGS = [
  'PGHOST',
  'PGPORT',
  'PGUSER',
  'PGDATABASE',
  'PGOPTIONS',
  'PGPASSFILE',
  'PGSSLMODE',
  'PGSSLROOTCERT',
  'PGSSLCERT',
  'PGSSLKEY',
  'PGCHANNELBINDING',
];

/** The same run, for a client with another working directory, `PATH` and environment. */
export function launchOf(
  paths: readonly NamedPath[],
  typed: readonly TypedFlag[],
  flags: ServeFlags,
): Launch {
  const databases = postgresArguments(paths, flags);
  const urls = [...databases.map(({ url }) => url), ...(flags.listenUrl ?? []).map(withoutName)];
  const passwords = new Set(
    urls.map((url) => parseUrl(url).password ?? process.env.PGPASSWORD).filter(Boolean),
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
        `${name === 'db' ? '' : `${name}=`}${portableUrl(url)}`,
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
  if (flag === '--listen-url') return [flag, portableUrl(value)];
  return [flag, value];
}

function withoutName(text: string): string {
  return text.trim().replace(/^[\w-]+=/, '');
}

function pathArgument({ name, path }: NamedPath): string {
  return name === undefined ? absolute(path) : `${name}=${absolute(path)}`;
}

/** It stays as it was typed, but for its passwords and the relative paths of its certificates. */
function portableUrl(url: string): string {
  const [address = '', query] = url.split(/\?(.*)/s);
  const parameters = (query?.split('&') ?? []).flatMap((parameter) => {
    if (parameter.startsWith('sslpassword='))
      say("The URL's sslpassword is left out: add it yourself.");
    if (/^(?:ssl)?password=/.test(parameter)) return [];
    return parameter.replace(/(?<=^ssl(?:rootcert|cert|key|crl)=)(?!system$|\/|%2F)/i, () =>
      encodeURIComponent(`${process.cwd()}/`).replaceAll('%2F', '/'),
    );
  });
  return [address.replace(/(?<=:\/\/[^:/]*):[^/]*(?=@)/, ''), parameters.join('&')]
    .filter(Boolean)
    .join('?');
}
