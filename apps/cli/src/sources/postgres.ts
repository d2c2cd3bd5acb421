import type { Module } from '@mcp-resources/server';
import { POSTGRES_VARIABLE, type ServeFlags } from '../flags.ts';
import { UsageError } from '../messages.ts';
import type { NamedPath } from '../paths.ts';
import { databaseOptions, describeDatabase, withFlags } from './database.ts';
import { type Connection, parseUrl } from './postgres-url.ts';
import { AbsentError, type Source } from './source.ts';
import { sqliteArguments } from './sqlite.ts';

/** What follows one `--postgres`. The name is the scheme of its URIs. */
export interface PostgresArgument {
  readonly name: string;
  readonly url: string;
}

/** An exported variable must not add a database to a run that was meant to serve a folder. */
export function postgresArguments(
  paths: readonly NamedPath[],
  flags: ServeFlags,
): PostgresArgument[] {
  const exported = process.env[POSTGRES_VARIABLE]?.trim() || undefined;
  const hasSqlite = sqliteArguments(paths, flags).length > 0;
  const isAskedFor = flags.table || flags.hideColumn || flags.showColumn || flags.live;
  const isAlone = paths.length === 0 && !flags.skills;
  const texts = flags.postgres ?? (exported && !hasSqlite && (isAskedFor || isAlone) ? [''] : []);

  const databases = texts.map(splitName).map(({ name, url }) => {
    if (!url && !exported) throw new UsageError(`--postgres needs a URL, or ${POSTGRES_VARIABLE}`);
    return { name, url: url || (exported ?? '') };
  });
  const direct = (flags.listenUrl ?? []).map(splitName);
  for (const { url } of [...databases, ...direct]) parseUrl(url);
  if (!direct.every(({ name }) => databases.some((database) => database.name === name)))
    throw new UsageError(
      '--listen-url needs a --postgres of the same name, as in shop=postgres://…',
    );
  return databases;
}

export function postgresSource({ name, url }: PostgresArgument, flags: ServeFlags): Source {
  const connection = parseUrl(url);
  const { port, dbname: database = '' } = connection;
  const host = connection.host && port ? `${connection.host}:${port}` : connection.host;
  const what = `the Postgres database ${database}`.trim();
  const label = host ? `${what} on ${host}` : what;

  return {
    name: name === 'db' ? database || name : name,
    label,
    ...describeDatabase(name, flags.http === undefined ? label : what, flags),
    open: () => connect(name, [connection, directConnection(name, flags)], flags),
  };
}

/** Gives a module that ends its own pools. */
async function connect(
  scheme: string,
  [main, direct]: readonly [Connection, Connection | undefined],
  flags: ServeFlags,
): Promise<Module> {
  const [{ postgres }, { createPool }] = await Promise.all([
    import('@mcp-resources/postgres'),
    import('./postgres-pool.ts'),
  ]);
  const options = databaseOptions(scheme, flags);
  const { timeoutMs } = options;
  const pool = createPool(main, timeoutMs);
  const listening = direct && createPool(direct, timeoutMs);
  const end = () => Promise.all([pool.end(), listening?.end()]);

  try {
    const database = await postgres(pool, {
      ...options,
      tables: tablesIn(main.schema, flags.table),
      live: flags.live && { pool: listening },
    });
    return (scope) => {
      scope.mount(database);
      return end;
    };
  } catch (error) {
    await end();
    if (!(error instanceof Error)) throw error;
    if ('code' in error && error.code === 'DATABASE_DOWN') throw new AbsentError(error.message);
    error.message = withFlags(error.message)
      .replace(/^--table\b/, flags.table ? '$&' : "The URL's schema")
      .replace(/authentication failed.*/, '$&. In the URL, write a % of the password as %25.')
      .replace(
        /no PostgreSQL user name specified.*/,
        'name a user, as in postgres://user@host/database',
      );
    throw error;
  }
}

/** `?schema=` is not set as the search path, which a pooler would refuse or drop. */
function tablesIn(schema: string | undefined, tables: string[] | undefined) {
  if (schema === undefined) return tables;
  return (tables ?? ['*']).map((name) => (name.includes('.') ? name : `${schema}.${name}`));
}

/** The `--listen-url` that belongs to a database. */
function directConnection(name: string, { listenUrl = [] }: ServeFlags): Connection | undefined {
  const direct = listenUrl.map(splitName).findLast((one) => one.name === name);
  return direct && parseUrl(direct.url);
}

function splitName(text: string): PostgresArgument {
  const [, name = 'db', url = ''] = /^(?:([a-z][a-z\d-]*)=)?(.*)$/is.exec(text.trim()) ?? [];
  return { name: name.toLowerCase(), url };
}
