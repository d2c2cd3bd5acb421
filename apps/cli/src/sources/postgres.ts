import type { Module } from '@mcp-resources/server';
import { POSTGRES_VARIABLE, type ServeFlags } from '../flags.ts';
import { messageOf, UsageError } from '../messages.ts';
import type { NamedPath } from '../paths.ts';
import { AbsentError, type Source } from './source.ts';

/** A longer --timeout raises it. A shorter one cancels the statement with its request. */
const STATEMENT_TIMEOUT_MS = 10_000;
/** Failures that waiting may mend, as a wrong password or database name would not. */
const IS_DOWN =
  /^Cannot reach .*(?:ECONN|ENOENT|ENOTFOUND|EAI_AGAIN|UNREACH|time(?:d ?)?out|terminated|the database system is|too many clients)/i;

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
  const isAskedFor = flags.table || flags.hideColumn || flags.live;
  const isAlone = paths.length === 0 && !flags.skills;
  const texts = flags.postgres ?? (exported && (isAskedFor || isAlone) ? [''] : []);

  return texts.map((text) => {
    const [, name = 'db', url = ''] = /^(?:([a-z][a-z\d-]*)=)?(.*)$/is.exec(text.trim()) ?? [];
    if (!url && !exported) throw new UsageError(`--postgres needs a URL, or ${POSTGRES_VARIABLE}`);
    return { name: name.toLowerCase(), url: checkUrl(url || (exported ?? '')) };
  });
}

export function postgresSource({ name, url }: PostgresArgument, flags: ServeFlags): Source {
  const { host, pathname } = new URL(url.replace('@/', '@localhost/'));
  const database = pathname.slice(1);
  const what = `the Postgres database ${database}`.trim();
  const label = host ? `${what} on ${host}` : what;
  const uri = `${name}://tables`;

  return {
    name: name === 'db' ? database || name : name,
    uri,
    label,
    about: `${flags.http === undefined ? label : what} at ${uri}`,
    leftOut: [
      'columns that hold secrets',
      ...(flags.table || flags.hideColumn ? ['tables or columns that the owner has hidden'] : []),
    ],
    open: () => connect({ name, url }, flags),
  };
}

/** Gives a module that ends its own pool. */
async function connect(
  { name: scheme, url }: PostgresArgument,
  flags: ServeFlags,
): Promise<Module> {
  const [{ postgres }, { Pool }] = await Promise.all([
    import('@mcp-resources/postgres'),
    import('pg'),
  ]);
  const { table: tables, hideColumn: hideColumns, trustView: trustViews, live } = flags;
  const timeoutMs = Math.max(flags.timeout ?? 0, STATEMENT_TIMEOUT_MS);
  const pool = new Pool({
    connectionString: url,
    connectionTimeoutMillis: timeoutMs,
    fallback_application_name: 'mcp-resources',
  });
  // The module reports these while it is mounted. Before and after, one would end the process.
  pool.on('error', () => {});

  try {
    const options = { scheme, tables, hideColumns, trustViews, live, timeoutMs };
    const database = await postgres(pool, options);
    return (scope) => {
      scope.mount(database);
      return () => pool.end();
    };
  } catch (error) {
    await pool.end();
    if (IS_DOWN.test(messageOf(error))) throw new AbsentError(messageOf(error));
    if (error instanceof Error) {
      error.message = error.message
        .replace(/^tables\b/, '--table')
        .replace(/^hideColumns\b/, '--hide-column')
        .replace(
          /no PostgreSQL user name specified.*/,
          'name a user, as in postgres://user@host/database',
        );
    }
    throw error;
  }
}

/** `pg` takes any text, and would quote a piece of an unescaped password as the host or database. */
function checkUrl(url: string): string {
  const isWhole = /^postgres(?:ql)?:\/\/[^/?#]*(?:\/[^?#@]*)?(?:\?\w+=[^#]*)?$/i.test(url);
  // The host may be left out, for a socket.
  if (isWhole && URL.canParse(url.replace('@/', '@localhost/'))) return url;
  throw new UsageError(
    'The Postgres URL must look like postgres://user@host:5432/database. In a password, write / ? # as %2F %3F %23.',
  );
}
