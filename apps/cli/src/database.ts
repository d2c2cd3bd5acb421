import { postgres } from '@mcp-resources/postgres';
import type { Module } from '@mcp-resources/server';
import { Pool } from 'pg';
import type { ServeFlags } from './flags.ts';
import { UsageError } from './messages.ts';

/** A longer --timeout raises it. A shorter one cancels the statement with its request. */
const STATEMENT_TIMEOUT_MS = 10_000;

/** Connects, and gives a module that ends its own pool. */
export async function openDatabase(url: string, flags: ServeFlags): Promise<Module> {
  const {
    table: tables,
    hideColumn: hideColumns,
    trustView: trustViews,
    live,
    timeout = 0,
  } = flags;
  const timeoutMs = Math.max(timeout, STATEMENT_TIMEOUT_MS);
  const pool = new Pool({
    connectionString: checkUrl(url.trim()),
    connectionTimeoutMillis: timeoutMs,
    fallback_application_name: 'mcp-resources',
  });
  // The module reports these while it is mounted. Before and after, one would end the process.
  pool.on('error', () => {});

  try {
    const database = await postgres(pool, { tables, hideColumns, trustViews, live, timeoutMs });
    return (scope) => {
      scope.mount(database);
      return () => pool.end();
    };
  } catch (error) {
    await pool.end();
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
